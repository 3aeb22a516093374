// The constants of the zip format, as PKWARE's APPNOTE gives them.

/** Each kind of record: its signature, and its length less any name, extra field and comment. */
export const LOCAL_HEADER = { signature: 0x04034b50, length: 30, name: "local header" } as const;
export const CENTRAL_HEADER = { signature: 0x02014b50, length: 46, name: "directory entry" } as const;
export const END = { signature: 0x06054b50, length: 22, name: "end record" } as const;
export const END_64 = { signature: 0x06064b50, length: 56, name: "zip64 end record" } as const;
export const LOCATOR_64 = { signature: 0x07064b50, length: 20, name: "zip64 locator" } as const;

export const STORED = 0, DEFLATED = 8;
export const ENCRYPTED_FLAG = 1, UTF8_FLAG = 0x800;

/** The tag of the extra field that holds 64-bit sizes. */
export const ZIP64_TAG = 1;
/** The tag of the extra field that repeats a name in UTF-8. */
export const UNICODE_PATH_TAG = 0x7075;
/** A field of all ones says that its value is in a zip64 record. */
export const FULL_16 = 0xffff, FULL_32 = 0xffffffff;
