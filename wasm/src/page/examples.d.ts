// The build makes this module from examples/catalogue.ts and the files that it names.
declare module "berth-examples" {
  export const examples: import("../../examples/catalogue.js").Example[];
}
