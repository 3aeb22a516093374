// What version 0.1.0 exports. Programs depend on these names, so none may leave these lists.
const words = (text) => text.trim().split(/\s+/);

export const ENTRY_POINTS = {
  ".": {
    path: "./mod.ts",
    values: words(`
      Tensor abs acos acosh add all allClose any arange argmax argmin argsort asarray asin asinh astype
      atan atan2 atanh bincount bitwiseAnd bitwiseNot bitwiseOr bitwiseXor broadcastArrays broadcastShapes
      broadcastTo canCast ceil clip concat copysign cos cosh countNonzero cumprod cumsum decodeNpy
      decodeNpz decodeSafetensors decodeSafetensorsMetadata describeDevice diff div divide divmod dot
      empty emptyLike encodeNpy encodeNpz encodeSafetensors eq equal erf exp expandDims expm1 eye finfo
      flatten flip floor floorDivide fmod fromBytes full fullLike fuse ge gelu greater greaterEqual gt
      hypot iinfo init isClose isDtype isFinite isInf isNaN isin le leftShift less lessEqual linspace load
      log log10 log1p log2 logSoftmax logaddexp logicalAnd logicalNot logicalOr logicalXor logsumexp lt
      maskedSelect matmul matrixTranspose max maximum mean median memory meshgrid min minimum mod moveaxis
      mul multiply ne neg negative nextafter nonzero norm notEqual ones onesLike outer pad permuteDims
      picture positive pow power prod quantile random reciprocal relu remainder repeat reshape resultType
      rightShift roll round rsqrt save scatterAdd scope searchsorted sigmoid sign signbit sin sinh slice
      softmax softplus sort split sqrt square squeeze stack std sub subtract sum take takeAlongAxis tan
      tanh tensor tensordot tile topk transpose tril triu trunc unique uniqueAll uniqueCounts
      uniqueInverse unstack variance vecdot where with zeros zerosLike
    `),
    types: words(`
      ArgOptions AxesOption AxisOption BincountOptions CloseOptions CreationOptions CumulativeOptions
      DType DTypeKind DataArrays DecodeOptions DiagonalOptions DiffOptions FloatDType FloatInfo
      FuseOptions Fused Indices InitOptions IntegerDType IntegerInfo IntegersOptions IsinOptions Item
      KernelReport LinspaceOptions MemoryUse MeshgridOptions Nested NormOptions NormalOptions NpyOptions
      NpzOptions PadOptions PadWidths Picture Plan QuantileOptions RandomOptions ReduceOptions
      SafetensorsOptions SaveOptions Scalar ScatterOptions SearchOptions Shape SignedDType SliceRange
      SliceSpec SoftmaxOptions SortOptions Tensor TensorLike TensorOptions TensorRecord TensorValues
      TensordotOptions TopkOptions TopkResult UniformOptions UniqueResult UnsignedDType VarianceOptions
      VecdotOptions WeightedBincountOptions
    `),
  },
  "./dispatch": {
    path: "./dispatch.ts",
    values: words(`
      callStub defineStub listRegistered planIteration registerBackend registerKernel
    `),
    types: words(`
      Backend BackendProvider Iteration Kernel Layout Operand OutputSpec Registered ScalarOperand Stub
      StubCall View Walk Work
    `),
  },
  "./timestamps": {
    path: "./examples/timestamps.ts",
    values: [],
    types: [],
  },
  "./webgpu": {
    path: "./webgpu.ts",
    values: words(`
      fromGpuBuffer gpuBufferOf gpuDevice
    `),
    types: words(`
      BufferPlace
    `),
  },
};

export const TENSOR_PROPERTIES = ["device", "dtype", "ndim", "shape", "size"];

export const TENSOR_METHODS = words(`
  abs acos acosh add all allClose any argmax argmin argsort asin asinh astype atan atan2 atanh
  bincount bitwiseAnd bitwiseNot bitwiseOr bitwiseXor broadcastTo bytes ceil clip copysign cos cosh
  countNonzero cumprod cumsum data diff dispose div divide divmod dot emptyLike eq equal erf exp
  expandDims expm1 flatten flip floor floorDivide fmod fullLike ge gelu greater greaterEqual gt hypot
  isClose isFinite isInf isNaN isin item le leftShift less lessEqual log log10 log1p log2 logSoftmax
  logaddexp logicalAnd logicalNot logicalOr logicalXor logsumexp lt maskedSelect matmul
  matrixTranspose max maximum mean median min minimum mod moveaxis mul multiply ne neg negative
  nextafter nonzero norm notEqual onesLike outer pad permuteDims positive pow power prod quantile
  reciprocal relu remainder repeat reshape rightShift roll round rsqrt scatterAdd searchsorted sigmoid
  sign signbit sin sinh slice softmax softplus sort split sqrt square squeeze std sub subtract sum
  take takeAlongAxis tan tanh tensordot tile to toArray toString topk transpose tril triu trunc unique
  uniqueAll uniqueCounts uniqueInverse unstack variance vecdot where with zerosLike
`);

export const TENSOR_SYMBOLS = [
  Symbol.dispose,
  Symbol.toPrimitive,
  Symbol.for("nodejs.util.inspect.custom"),
  Symbol.for("Jupyter.display"),
];

export const RANDOM_MEMBERS = ["integers", "normal", "permutation", "uniform"];
