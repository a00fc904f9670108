// The build points this name at the wasm_exec.js of the Go that compiled the module.
declare module "go-wasm-exec";
