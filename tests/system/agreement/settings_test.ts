import { testWithSettings } from "../../support/agreement.ts";

// Small tensors then take the paths of huge ones: split bindings and split dispatches.
testWithSettings("under shrunk limits", { maxBindingBytes: 1024, maxWorkgroups: 2 }, 1);

// Hardware GPUs get unrolled lane loops, which a software adapter would otherwise never see.
testWithSettings("with unrolled loops", { unroll: true }, 1);
