declare module "harfbuzzjs/dist/*.wasm" {
  const path: string;
  export default path;
}
