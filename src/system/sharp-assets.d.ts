declare module "@img/sharp-libvips-linux-x64/binary" {
  const path: string;
  export default path;
}
