// The functions of `nn`. Layouts, defaults and meanings are those of `torch.nn.functional`.
export type { Sizes } from "./arguments.ts";
