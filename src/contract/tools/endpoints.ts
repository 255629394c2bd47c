import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { CONTAINER_API } from '../paths.js';
import { BATCH_ENDPOINTS } from './batches.js';
import { claimTool } from './claim.js';
import type { ToolDeclaration } from './declaration.js';
import { deleteTool } from './delete.js';
import { exploreTool } from './explore.js';
import {
  fileDetails,
  filesDeleteTool,
  filesListTool,
  filesUploadTool,
  namedFile,
  uploadReceipt,
} from './files.js';
import { listedTool } from './listing.js';
import { navigateTool } from './navigate.js';
import {
  declaredObject,
  MOST_RECORDS,
  objectDeclaration,
  upsertArguments,
  upsertResult,
} from './objects.js';
import { queryTool } from './query.js';
import { reprocessRequest, reprocessResult } from './reprocess.js';
import { scopeArgument } from '../scope.js';
import { namedScope, scopeErasure, scopePage, scopePageRequest } from './scopes.js';
import { searchTool } from './search.js';
import { statusTool } from './status.js';
import { uploadOptions } from './upload-options.js';
import {
  awaitedWorkflow,
  namedWorkflow,
  workflow,
  workflowFilter,
  workflowPage,
} from './workflows.js';
import {
  batchArguments,
  edgeReview,
  reviewedEdge,
  writeReceipt,
  LARGEST_BATCH,
  writeTool,
} from './write.js';

const FILE = `${CONTAINER_API}/files/:fileId` as const;
const OBJECT = `${CONTAINER_API}/sources/:source/objects/:object` as const;
const WORKFLOW = `${CONTAINER_API}/workflows/:workflowId` as const;

type Schemas<Tool extends ToolDeclaration> = Pick<Tool, 'input' | 'output'> & { summary: string };

function schemasOf<Tool extends ToolDeclaration>(tool: Tool): Schemas<Tool> {
  return { summary: tool.description, input: tool.input, output: tool.output };
}

type ToolEndpoint<Tool extends ToolDeclaration> = Schemas<Tool> & {
  method: 'post';
  path: `${typeof CONTAINER_API}/tools/${string}`;
  toolName: string;
};

/** Its path has the tool's name without `wire_`. */
function toolEndpoint<Tool extends ToolDeclaration>(tool: Tool): ToolEndpoint<Tool> {
  const toolName = tool.name.replace('wire_', '');
  return {
    method: 'post',
    path: `${CONTAINER_API}/tools/${toolName}`,
    toolName,
    ...schemasOf(tool),
  };
}

/** `callTool` for each built-in tool, with that tool's schemas. */
export const BUILT_IN_TOOL_ENDPOINTS = defineEndpoints(
  {
    explore: toolEndpoint(exploreTool),
    search: toolEndpoint(searchTool),
    navigate: toolEndpoint(navigateTool),
    write: { ...toolEndpoint(writeTool), takesIdempotencyKey: true },
    deleteEntry: toolEndpoint(deleteTool),
    query: toolEndpoint(queryTool),
    callStatusTool: toolEndpoint(statusTool),
    callFilesListTool: toolEndpoint(filesListTool),
    callFilesUploadTool: { ...toolEndpoint(filesUploadTool), takesIdempotencyKey: true },
    callFilesDeleteTool: toolEndpoint(filesDeleteTool),
    callClaimTool: toolEndpoint(claimTool),
  },
  { tag: 'Tools' },
);

/** Every REST call under a container. */
export const TOOL_ENDPOINTS = defineEndpoints(
  {
    ...BUILT_IN_TOOL_ENDPOINTS,
    listTools: {
      method: 'get',
      path: `${CONTAINER_API}/tools`,
      summary: 'The tools that this caller may use over REST',
      input: z.object({ scope: scopeArgument }),
      output: z.object({ tools: z.array(listedTool) }),
    },
    callTool: {
      method: 'post',
      path: `${CONTAINER_API}/tools/:toolName`,
      summary: 'Call a tool by its name; a built-in one with or without "wire_"',
      takesIdempotencyKey: true,
      input: z.looseObject({}),
      output: z.unknown(),
    },
    getStatus: { method: 'get', path: `${CONTAINER_API}/status`, ...schemasOf(statusTool) },
    createClaimLink: { method: 'post', path: `${CONTAINER_API}/claim`, ...schemasOf(claimTool) },
    writeEntries: {
      method: 'post',
      path: `${CONTAINER_API}/entries`,
      summary: `Store up to ${LARGEST_BATCH} entries, all or none`,
      takesIdempotencyKey: true,
      input: batchArguments,
      output: writeReceipt,
    },
    reviewEdge: {
      method: 'post',
      path: `${CONTAINER_API}/edges/review`,
      summary: 'Confirm or reject the edge that analysis inferred between two entries',
      input: edgeReview,
      output: reviewedEdge,
    },
    analyze: {
      method: 'post',
      path: `${CONTAINER_API}/analyze`,
      summary: 'Start an analysis pass over the entries that are pending',
      input: z.object({ full: z.boolean().optional().describe('Analyse every entry again.') }),
      output: z.object({ workflowId: z.string() }),
    },

    listFiles: {
      method: 'get',
      path: `${CONTAINER_API}/files`,
      tag: 'Files',
      ...schemasOf(filesListTool),
    },
    uploadFile: {
      method: 'post',
      path: `${CONTAINER_API}/files`,
      tag: 'Files',
      summary: 'Upload a file as the multipart field "file", or have the server fetch "url"',
      takes: 'multipart',
      takesIdempotencyKey: true,
      input: uploadOptions,
      output: uploadReceipt,
      status: 201,
    },
    reprocessFiles: {
      method: 'post',
      path: `${CONTAINER_API}/files/reprocess`,
      tag: 'Files',
      summary: 'Read outdated, failed, skipped or named files again. Each keeps its id',
      input: reprocessRequest,
      output: reprocessResult,
    },
    ...BATCH_ENDPOINTS,
    getFile: {
      method: 'get',
      path: FILE,
      tag: 'Files',
      summary: 'One file, with the source, tags and metadata that it was given',
      input: namedFile,
      output: fileDetails,
    },
    downloadFile: {
      method: 'get',
      path: `${FILE}/download`,
      tag: 'Files',
      summary: "A file's original bytes",
      input: namedFile.extend({ token: z.string().optional().describe('Of a signed link.') }),
      answers: 'bytes',
    },
    deleteFile: { method: 'delete', path: FILE, tag: 'Files', ...schemasOf(filesDeleteTool) },

    declareObject: {
      method: 'put',
      path: OBJECT,
      tag: 'Objects',
      summary:
        'State the fields that a source has in an object, and the one that identifies a record',
      input: objectDeclaration,
      output: declaredObject,
    },
    upsertRecords: {
      method: 'post',
      path: `${OBJECT}/records`,
      tag: 'Objects',
      summary: `Store up to ${MOST_RECORDS} records of a declared object by their key, all or none`,
      input: upsertArguments,
      output: upsertResult,
    },

    listScopes: {
      method: 'get',
      path: `${CONTAINER_API}/scopes`,
      tag: 'Scopes',
      summary: 'The scopes that hold anything, by name',
      input: scopePageRequest,
      output: scopePage,
    },
    eraseScope: {
      method: 'delete',
      path: `${CONTAINER_API}/scopes/:scope`,
      tag: 'Scopes',
      summary: "Delete a scope's entries, files, objects and events for good",
      input: namedScope,
      output: scopeErasure,
    },

    listWorkflows: {
      method: 'get',
      path: `${CONTAINER_API}/workflows`,
      tag: 'Workflows',
      summary: "This container's jobs, newest first",
      input: workflowFilter,
      output: workflowPage,
    },
    getWorkflow: {
      method: 'get',
      path: WORKFLOW,
      tag: 'Workflows',
      summary: 'One job, with its steps and failures',
      input: awaitedWorkflow,
      output: workflow,
    },
    retryWorkflow: {
      method: 'post',
      path: `${WORKFLOW}/retry`,
      tag: 'Workflows',
      summary: 'Run a failed or cancelled job again',
      input: namedWorkflow,
      output: workflow,
    },
    cancelWorkflow: {
      method: 'post',
      path: `${WORKFLOW}/cancel`,
      tag: 'Workflows',
      summary: 'Stop any job but a write or a delete. It can be retried',
      input: namedWorkflow,
      output: workflow,
    },
  },
  { tag: 'Tools' },
);
