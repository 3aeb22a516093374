// Particles that fall and bounce on a floor, in compiled steps: deno run examples/particles.ts
import { compile, describeDevice, init, random, scope, type Tensor, where } from "../mod.ts";

const GRAVITY = 9.81, DRAG = 0.1, BOUNCE = 0.8;

function step([height, velocity]: Tensor[], dt: number): Tensor[] {
  const faster = velocity.sub(velocity.mul(DRAG).add(GRAVITY).mul(dt));
  const moved = height.add(faster.mul(dt));
  return [moved.abs(), where(moved.lt(0), faster.mul(-BOUNCE), faster)];
}

/** The heights and velocities after some steps of `dt` seconds. Every device gives the same bits. */
export function simulate(height: Tensor, velocity: Tensor, steps: number, dt: number): Tensor[] {
  // `step` runs once. Each call replays its kernel, and frees the state before.
  using next = compile(step, { donate: [0] });
  let state = [height.slice(), velocity.slice()];
  for (let i = 0; i < steps; i++) state = next(state, dt);
  return state;
}

if (import.meta.main) {
  await init();
  console.log(`Device: ${describeDevice()}`);
  await scope(async () => {
    const count = 20_000;
    const start = [random.uniform([count], { seed: 1 }).mul(10), random.normal([count], { seed: 2 })];
    const energy = ([height, velocity]: Tensor[]) => height.mul(GRAVITY).add(velocity.square().div(2)).mean();
    const end = simulate(start[0], start[1], 300, 0.01);
    console.log("Mean energy at the start, in J/kg:", await energy(start).item());
    console.log("After 3 s:", await energy(end).item());
  });
}
