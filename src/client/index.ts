// What `stowage/client` exports.
export { ApiError } from './api-error.js';
export { createClient, pathOf } from './client.js';
export { CLIENT_NAMES, clientSetups, type Reachable } from './client-setups.js';
export { followEvents, type FollowOptions } from './events.js';
export type { CallOptions, ClientOptions } from './http.js';
export type { Client, OperationName, RequestFor, ResultFor } from './methods.js';
export { sendBatch, toUploadBatches, type BatchFields, type Upload } from './upload-batches.js';
