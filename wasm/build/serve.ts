// Serves dist/page on this machine alone, at the port given.
import { context } from "esbuild";

const server = await context({});
const { port } = await server.serve({ servedir: "dist/page", host: "127.0.0.1", port: Number(process.argv[2]) });
console.log(`berth is at http://127.0.0.1:${port}/ (Ctrl-C stops it)`);
