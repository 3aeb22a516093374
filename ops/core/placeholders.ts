// Tensors that stand for the arguments of a compiled function, and its results when it runs again.
import { Storage } from "../../dispatch/storage.ts";
import { newView, type View, viewOver } from "../../dispatch/view.ts";
import { type Tensor, wrap } from "./tensor.ts";

/** A row-major tensor like `view` that never gets memory. */
export function placeholderLike({ storage, dtype, shape }: View): Tensor {
  return wrap(newView(storage.backend, dtype, shape));
}

/** Tensors without memory that lie over their storages, and share them, as the views do. */
export function placeholdersFor(views: readonly View[]): Tensor[] {
  const twins = new Map<Storage, Storage>();
  return views.map((view) => {
    let twin = twins.get(view.storage);
    if (twin) twin.retain();
    else twins.set(view.storage, twin = new Storage(view.storage.backend, view.storage.byteLength));
    return wrap(viewOver(twin, view.dtype, view));
  });
}

/** The tensors become the holders of the views' storages in the caller's place. */
export function tensorsOver(views: readonly View[]): Tensor[] {
  return views.map((view) => wrap(view));
}
