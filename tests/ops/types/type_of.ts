export type Same<A, B> = [A, B] extends [B, A] ? 0 extends 1 & A ? false : true : false;

/** `typeOf(value).is<T>()` compiles only if the value's type is exactly `T`. */
export declare function typeOf<A>(
  value: A,
): { is<B>(...mismatch: Same<A, B> extends true ? [] : [never]): void };
