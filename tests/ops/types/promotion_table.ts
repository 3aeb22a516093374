// The dtype that each pair of tensors meets in, written out. Tests hold both the runtime and the types to it.
export const SHORT_NAMES = {
  b: "bool",
  i8: "int8",
  i16: "int16",
  i32: "int32",
  i64: "int64",
  u8: "uint8",
  u16: "uint16",
  u32: "uint32",
  u64: "uint64",
  f16: "float16",
  bf: "bfloat16",
  f32: "float32",
  f64: "float64",
} as const;

/** Columns are in the order of the rows. A dash is a `TypeError`. */
// deno-fmt-ignore
export const PROMOTIONS = {
  bool:     ["b",   "i8",  "i16", "i32", "i64", "u8",  "u16", "u32", "u64", "f16", "bf",  "f32", "f64"],
  int8:     ["i8",  "i8",  "i16", "i32", "i64", "i16", "i32", "i64", "-",   "f16", "bf",  "f32", "f64"],
  int16:    ["i16", "i16", "i16", "i32", "i64", "i16", "i32", "i64", "-",   "f16", "bf",  "f32", "f64"],
  int32:    ["i32", "i32", "i32", "i32", "i64", "i32", "i32", "i64", "-",   "f16", "bf",  "f32", "f64"],
  int64:    ["i64", "i64", "i64", "i64", "i64", "i64", "i64", "i64", "-",   "f16", "bf",  "f32", "f64"],
  uint8:    ["u8",  "i16", "i16", "i32", "i64", "u8",  "u16", "u32", "u64", "f16", "bf",  "f32", "f64"],
  uint16:   ["u16", "i32", "i32", "i32", "i64", "u16", "u16", "u32", "u64", "f16", "bf",  "f32", "f64"],
  uint32:   ["u32", "i64", "i64", "i64", "i64", "u32", "u32", "u32", "u64", "f16", "bf",  "f32", "f64"],
  uint64:   ["u64", "-",   "-",   "-",   "-",   "u64", "u64", "u64", "u64", "f16", "bf",  "f32", "f64"],
  float16:  ["f16", "f16", "f16", "f16", "f16", "f16", "f16", "f16", "f16", "f16", "f32", "f32", "f64"],
  bfloat16: ["bf",  "bf",  "bf",  "bf",  "bf",  "bf",  "bf",  "bf",  "bf",  "f32", "bf",  "f32", "f64"],
  float32:  ["f32", "f32", "f32", "f32", "f32", "f32", "f32", "f32", "f32", "f32", "f32", "f32", "f64"],
  float64:  ["f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64", "f64"],
} as const;
