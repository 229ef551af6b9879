// Adds each line to a stream with node-redis, with the default settings.

const readline = require("node:readline");
const { createClient } = require("redis");

async function main() {
  const client = createClient({ url: process.argv[2] });
  // Without a listener, a connection's error ends the process.
  client.on("error", (error) => console.error(String(error)));
  await client.connect();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    try {
      await client.xAdd("events", "*", { text: line });
      console.log("ack", line);
    } catch (error) {
      console.log("nack", line, String(error));
    }
  }
  await client.disconnect();
}

main();
