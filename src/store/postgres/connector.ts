import pg from "pg";
import { SECOND_MS } from "../../core/units";
import { waysToConnect } from "./tls";

/** Knows how to reach the database. */
export type Connector = {
  /** For a new connection. */
  settings(): pg.ClientConfig;
  /** Call it when a connection could not be made, because the server may have gained or lost TLS. */
  reconsider(): void;
};

async function firstThatConnects(ways: pg.ClientConfig[]): Promise<pg.ClientConfig> {
  const failures: unknown[] = [];
  for (const way of ways) {
    const client = new pg.Client(way).on("error", () => undefined);
    try {
      await client.connect();
      return way;
    } catch (error) {
      failures.push(error);
    } finally {
      void client.end();
    }
  }
  // What the server said, such as that the password is wrong, tells more than that it has no TLS.
  const refusals = failures.filter((error) => error instanceof pg.DatabaseError);
  throw refusals.find(({ code }) => code !== "28000") ?? refusals[0] ?? failures[0];
}

export async function openConnector(url: string, applicationName: string): Promise<Connector> {
  // A pooler refuses any startup parameter but a few, so other settings are made in each transaction.
  const ways = waysToConnect(url).map((way) => ({
    ...way,
    application_name: applicationName,
    connectionTimeoutMillis: 5 * SECOND_MS,
    query_timeout: 60 * SECOND_MS,
    keepAlive: true,
  }));
  let chosen = await firstThatConnects(ways);
  let isChoosing = false;

  async function chooseAgain(): Promise<void> {
    isChoosing = true;
    chosen = await firstThatConnects(ways).catch(() => chosen);
    isChoosing = false;
  }

  return {
    settings: () => chosen,
    reconsider() {
      if (ways.length > 1 && !isChoosing) void chooseAgain();
    },
  };
}
