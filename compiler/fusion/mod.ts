// Turns an outline into the steps of an executable: a few fused kernels, and the nodes that keep their own.
import type { Step } from "../../dispatch/graph/executable.ts";
import type { Outline } from "../../dispatch/graph/outline.ts";
import type { Target } from "../target.ts";
import { joinAssemblies } from "./assemblies.ts";
import { bundle } from "./bundles.ts";
import { joinProducts, joinTakes } from "./epilogues.ts";
import { schedule } from "./schedule.ts";
import { KernelStep, ownStep } from "./steps.ts";

export function planFusion(outline: Outline, target: Target): readonly Step[] {
  const steps = schedule(outline, target).map((entry) =>
    typeof entry === "number" ? ownStep(outline, entry) : new KernelStep(entry, outline, target)
  );
  // A kernel can join many assemblies but only one take, so the assemblies have first claim.
  return bundle(joinTakes(joinAssemblies(joinProducts(steps, target), target), target), target);
}
