// On Direct3D 12 Deno compiles with FXC, which takes up to minutes over a kernel that has workgroup memory. No call
// chooses or names the backend, and reading the environment needs a permission, so it is told by its limits.

const WARNING = "Tenon: Deno seems to reach this GPU through Direct3D 12, where a kernel can take a minute " +
  'to compile. Install the GPU\'s Vulkan driver and set DENO_WEBGPU_BACKEND=vulkan, or use init("cpu").';

let warned = false;

/** `os` is Deno's name for the system. Browsers have none, and bring compilers of their own. */
export function usesFxc({ limits, features }: GPUAdapter, os: string | undefined): boolean {
  // wgpu fixes these two limits on Direct3D 12, and offers float16 there only with the newer compiler.
  return os === "windows" && limits.maxDynamicStorageBuffersPerPipelineLayout === 4 &&
    limits.maxComputeWorkgroupSizeZ === 64 && !features.has("shader-f16");
}

export function warnOfSlowCompiler(
  adapter: GPUAdapter,
  os: string | undefined = (globalThis as { Deno?: { build: { os: string } } }).Deno?.build.os,
): void {
  if (warned || !usesFxc(adapter, os)) return;
  warned = true;
  console.warn(WARNING);
}
