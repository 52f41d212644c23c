import path from "node:path";

// The packages are installed in the folder above.
export default { turbopack: { root: path.dirname(import.meta.dirname) }, experimental: { cpus: 1 } };
