// The bare package name cannot find its addon inside the executable, and the types cover only that name.
declare module "better-sqlite3/linux-x64" {
  import Sqlite from "better-sqlite3";
  export default Sqlite;
}
