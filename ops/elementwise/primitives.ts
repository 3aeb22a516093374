// The elementwise ops that have kernels. Each export's name is its stub's, so a backend's table of kernels
// can be checked against this module's type.
export * from "./arithmetic.ts";
export * from "./compare.ts";
export * from "./bitwise.ts";
export * from "./floats.ts";
export * from "./math.ts";
export * from "./select.ts";
export * from "./signs.ts";
