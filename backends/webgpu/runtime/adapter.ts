// Gets a device, and finds out what it claims to be able to do.
import { WINDOW_ALIGNMENT } from "../../../dispatch/windows.ts";
import { type Abilities, IS_DENO, type Settings } from "./abilities.ts";
import { warnOfSlowCompiler } from "./slow_compiler.ts";

const INT64 = "wgpu-shader-int64", FLOAT64 = "wgpu-shader-f64", SUBGROUPS = "subgroups";
const WIDE_ATOMICS = "wgpu-shader-int64-atomic-all-ops";

/** Deno grants these although `adapter.features` omits them, so each set is tried in turn. */
const FEATURE_SETS = [
  [INT64, FLOAT64, SUBGROUPS, WIDE_ATOMICS],
  [INT64, FLOAT64, SUBGROUPS],
  [INT64, SUBGROUPS],
  [INT64, FLOAT64],
  [INT64],
  [SUBGROUPS],
  [],
];

const WANTED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
] as const;

/** Metal reports 31, but the uniforms take one of those slots, and wgpu another for the buffers' lengths. */
const MAX_STORAGE_BUFFERS = 29;

export async function requestAdapter(): Promise<GPUAdapter | undefined> {
  return await globalThis.navigator?.gpu?.requestAdapter({ powerPreference: "high-performance" }) ??
    undefined;
}

export function isSoftware({ info }: GPUAdapter): boolean {
  const name = `${info.description} ${info.architecture}`;
  return info.isFallbackAdapter || /llvmpipe|lavapipe|softpipe|swiftshader|basic render/i.test(name);
}

export interface OpenDevice {
  readonly device: GPUDevice;
  readonly description: string;
  /** Claims, which the self-tests may still withdraw. */
  readonly abilities: Abilities;
}

async function requestDevice(adapter: GPUAdapter, portable: boolean): Promise<GPUDevice> {
  if (portable) return await adapter.requestDevice();
  const requiredLimits = Object.fromEntries(WANTED_LIMITS.map((name) => [name, adapter.limits[name]]));
  let refusal: unknown;
  for (const features of FEATURE_SETS) {
    try {
      return await adapter.requestDevice({ requiredFeatures: features as GPUFeatureName[], requiredLimits });
    } catch (error) {
      refusal = error;
    }
  }
  throw refusal;
}

export async function openDevice(settings: Settings): Promise<OpenDevice> {
  const adapter = await requestAdapter();
  if (!adapter) {
    throw new Error("Cannot run init: there is no WebGPU adapter; init() without a name takes the CPU");
  }
  warnOfSlowCompiler(adapter);
  const portable = settings.portable ?? false, device = await requestDevice(adapter, portable);
  const has = (feature: string): boolean => !portable && device.features.has(feature as GPUFeatureName);
  const limit = (name: keyof GPUSupportedLimits, ...caps: (number | undefined)[]): number =>
    Math.min(Number(device.limits[name]), ...caps.map((cap) => cap ?? Infinity));
  const aligned = (bytes: number): number => bytes - bytes % WINDOW_ALIGNMENT;
  const { description, vendor, architecture } = adapter.info;
  return {
    device,
    description: description || `${vendor} ${architecture}`.trim() || "unnamed adapter",
    abilities: {
      int64: has(INT64),
      float64: has(INT64) && has(FLOAT64),
      subgroups: has(SUBGROUPS),
      wideAtomics: has(WIDE_ATOMICS),
      exactHalfPacking: !portable,
      misrounds: settings.misrounds ?? false,
      earlyErrors: IS_DENO && !portable,
      clampLoads: !IS_DENO || portable,
      software: isSoftware(adapter),
      unroll: settings.unroll ?? !isSoftware(adapter),
      maxBufferBytes: aligned(limit("maxBufferSize")),
      maxBindingBytes: aligned(limit("maxStorageBufferBindingSize", 2 ** 31, settings.maxBindingBytes)),
      maxWorkgroups: limit("maxComputeWorkgroupsPerDimension", settings.maxWorkgroups),
      maxThreads: limit("maxComputeInvocationsPerWorkgroup", device.limits.maxComputeWorkgroupSizeX),
      maxStorageBuffers: limit(
        "maxStorageBuffersPerShaderStage",
        MAX_STORAGE_BUFFERS,
        settings.maxStorageBuffers,
      ),
    },
  };
}
