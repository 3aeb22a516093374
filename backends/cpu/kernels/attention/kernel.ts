// The kernel of attention and its gradients.
import { times } from "../../vector/vector.ts";
import { local } from "../../wasm/function.ts";
import { defineKernel, type Launcher } from "../define.ts";
import { eachItem, unravel } from "../tasks.ts";
import { OneQuery } from "./one_query.ts";
import type { AttentionArgs, AttentionForm } from "./strips.ts";
import { Task } from "./task.ts";

export const launchAttention: Launcher<AttentionForm, AttentionArgs> = defineKernel<
  AttentionForm,
  AttentionArgs
>({
  build(k, form) {
    const batch = times(form.rank, (axis) => k.int((args) => args.batch[axis])),
      height = k.int((args) => args.height);
    const blocks = k.int(({ views, height }) => Math.ceil(views.output.shape.at(-2)! / height));
    eachItem(k, (item) => {
      const place = unravel(item, [...batch, blocks]);
      new (form.isOneQuery ? OneQuery : Task)(
        k,
        form,
        place.slice(0, -1),
        local(place.at(-1)!.mul(height)),
        height,
      ).run();
    });
  },
});
