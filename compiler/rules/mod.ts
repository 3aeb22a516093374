// The rule of each elementwise stub, exported under the stub's name.
export * from "./arithmetic.ts";
export * from "./compare.ts";
export * from "./bitwise.ts";
export * from "./floats.ts";
export * from "./select.ts";
export * from "./signs.ts";
export * from "./math.ts";
