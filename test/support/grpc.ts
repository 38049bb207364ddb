import { loadPackageDefinition, Server, ServerCredentials } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import protobuf from 'protobufjs';

export const PROTOS = {
  'shop/v1/shop.proto': `syntax = "proto3";
package shop.v1;
import "shop/v1/item.proto";
import "google/api/annotations.proto";
service Shop {
  // Gives the item back.
  rpc GetItem(Item) returns (Item);
  rpc ListItems(Item) returns (stream Item);
  rpc CountItems(stream Item) returns (Item);
}`,
  'shop/v1/item.proto': `syntax = "proto3";
package shop.v1;
import "google/protobuf/timestamp.proto";
import "google/protobuf/struct.proto";
enum Size { SMALL = 0; LARGE = 1; }
message Item {
  string name = 1;
  uint64 id = 2;
  int32 count = 3;
  bytes photo = 4;
  Size size = 5;
  repeated Item parts = 6;
  map<int64, string> notes = 7;
  google.protobuf.Timestamp made_at = 8;
  google.protobuf.Struct extra = 9;
  oneof price { float euros = 10; bool free = 11; }
}`,
};

/** Serves `PROTOS` from a folder. An item's name picks a way to misbehave. */
export async function startShop(folder) {
  const options = { includeDirs: [folder], keepCase: true };
  const loaded: ReturnType<typeof JSON.parse> = loadPackageDefinition(loadSync('shop/v1/shop.proto', options));
  const server = new Server();
  server.addService(loaded.shop.v1.Shop.service, {
    GetItem({ request, metadata }, done) {
      // The loader reads a 64-bit key as its bytes, and writes one only from its digits.
      request.notes = Object.fromEntries(
        Object.entries(request.notes ?? {}).map(([key, note]) => [String(protobuf.util.longFromHash(key)), note]),
      );
      if (request.name === 'fail') done({ code: request.count, details: 'out of stock' });
      else
        done(null, request.name === 'who' ? { free: metadata.get('authorization')[0] === 'Bearer s3cret' } : request);
    },
    ListItems(call) {
      const { name, count } = call.request;
      const photo = Buffer.alloc(name === 'huge' ? 4e6 : 0);
      for (let id = 0; id < count; id++) call.write({ id, photo });
      if (name === 'cut') call.emit('error', { code: 13, details: 'disk failed' });
      else call.end();
    },
    async CountItems(call, done) {
      done(null, { count: (await call.toArray()).length });
    },
  });
  const port = await new Promise((resolve, reject) =>
    server.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (error, it) =>
      error ? reject(error) : resolve(it),
    ),
  );
  return { url: `http://127.0.0.1:${port}`, stop: () => server.forceShutdown() };
}

/** The project's files. The annotations are there only for the server, which needs every import. */
export const SHOP_FILES = { ...PROTOS, 'google/api/annotations.proto': 'syntax = "proto3";' };
