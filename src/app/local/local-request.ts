import { writeFile } from 'node:fs/promises';
import type { Endpoint } from '../../contract/endpoint.js';
import type { JsonObject } from '../../contract/json.js';
import { splitRequest } from '../../client/encode-request.js';
import type { Principal } from '../../domain/teams/access/principal.js';
import type { OperationRequest } from '../../tools/operations/operation.js';

/** A client's request, as an operation would get it over HTTP. */
export function localRequest(
  endpoint: Endpoint,
  request: JsonObject,
  principal: Principal,
): OperationRequest {
  const { params, input } = splitRequest(endpoint, request);
  const { file, ...fields } = input;
  const body = JSON.stringify(fields);
  return {
    params,
    address: 'local',
    authenticate: async () => principal,
    readInput: async () => JSON.parse(body) as JsonObject,
    readBytes: async () => Buffer.from(body),
    readDocument: async () => JSON.parse(body) as JsonObject,
    async readUpload(path) {
      const upload = file as File;
      await writeFile(path, upload.stream());
      return { ...fields, file: { localPath: path, name: upload.name, statedType: upload.type } };
    },
    readUploads: () => Promise.reject(new Error('A batch of files needs a running server')),
    // This process serves one caller, so there are no budgets to share and no session to keep.
    chargeTo() {},
    async reserve() {},
    setSession() {},
  };
}
