// The functions of `optim`. The formulas and defaults are those of `torch.optim`.
export { adam, type AdamOptions, adamw } from "./adam.ts";
export { clipByGlobalNorm } from "./clip.ts";
export type { Optimizer, State } from "./optimizer.ts";
export { cosine, type CosineOptions, type Rate, type Schedule, warmup } from "./schedules.ts";
export { sgd, type SgdOptions } from "./sgd.ts";
