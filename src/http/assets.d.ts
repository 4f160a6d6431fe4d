// Imported `with { type: "file" }`, which embeds the file and gives its path.
declare module "swagger-ui-dist/*" {
  const path: string;
  export default path;
}
