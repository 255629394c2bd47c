import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { clamped, label } from '../fields.js';
import { API, CONTAINER, ORGANIZATION } from '../paths.js';
import { resultFormat } from '../tools/formats.js';
import {
  cursor,
  description,
  language,
  level,
  name,
  nextCursor,
  role,
  time,
  visibility,
} from './fields.js';

const analysisSettings = z
  .object({
    entityGraph: z.boolean(),
    provenanceGraph: z.boolean(),
    cadence: z.enum(['automatic', 'manual']),
  })
  .meta({ id: 'AnalysisSettings' });

export const containerDetails = z
  .object({
    id: z.string(),
    name: z.string(),
    description: z.string().nullable(),
    organizationId: z.string(),
    creatorId: z.string(),
    visibility,
    isListed: z.boolean().describe('Shown in the directory while it is public.'),
    analysis: analysisSettings,
    format: resultFormat.describe('The default form of results over MCP.'),
    language,
    isMultilingual: z.boolean().describe('Whether it uses, or is moving to, multilingual models.'),
    agentId: z.string().nullable().describe('The agent that manages it.'),
    entries: z.number(),
    storedBytes: z.number(),
    createdAt: time,
    pausedAt: time.nullable(),
    trashedAt: time.nullable(),
    expiresAt: time.nullable(),
    address: z.string().describe('wire://{organization}/{id}, for integrations.'),
    restUrl: z.string(),
    mcpUrl: z.string(),
    access: z
      .object({ permission: level, role: role.nullable(), tools: z.array(z.string()).nullable() })
      .describe('Yours.'),
  })
  .meta({ id: 'Container' });

export type ContainerDetails = z.input<typeof containerDetails>;

const listing = z.object({
  trashed: z.boolean().default(false).describe('List the trash instead.'),
});

const settings = z
  .object({
    name,
    description,
    visibility,
    isListed: z.boolean(),
    analysis: analysisSettings.partial(),
    format: resultFormat,
    language,
  })
  .partial();

const directoryListing = containerDetails
  .pick({ id: true, name: true, description: true, entries: true, restUrl: true, mcpUrl: true })
  .extend({ organizationName: z.string() })
  .meta({ id: 'DirectoryListing' });

export const CONTAINER_ENDPOINTS = defineEndpoints(
  {
    listContainers: {
      method: 'get',
      path: `${API}/containers`,
      summary: 'The containers that you can use, in all your organizations',
      input: listing,
      output: z.array(containerDetails),
    },
    listOrganizationContainers: {
      method: 'get',
      path: `${ORGANIZATION}/containers`,
      summary: "The organization's containers that you can use. Owners and admins see all",
      input: listing,
      output: z.array(containerDetails),
    },
    createContainer: {
      method: 'post',
      path: `${ORGANIZATION}/containers`,
      summary: 'Create a container',
      input: z.object({ name, description, language }).partial(),
      output: containerDetails,
      status: 201,
    },
    getContainer: {
      method: 'get',
      path: CONTAINER,
      summary: "A container's details",
      output: containerDetails,
    },
    updateContainer: {
      method: 'patch',
      path: CONTAINER,
      summary:
        "Change settings: name, description and language as the container's admin, the rest as an owner or admin of its organization",
      input: settings,
      output: containerDetails,
    },
    pauseContainer: {
      method: 'post',
      path: `${CONTAINER}/pause`,
      summary: 'Block calls and hold background work',
      output: containerDetails,
    },
    resumeContainer: {
      method: 'post',
      path: `${CONTAINER}/resume`,
      summary: 'End a pause',
      output: containerDetails,
    },
    listDirectory: {
      method: 'get',
      path: `${API}/directory`,
      summary: 'Public containers whose owners chose to list them',
      input: z.object({
        query: label.optional().describe('Text in the name or description.'),
        limit: clamped(50, 1, 100, 'Containers per page'),
        cursor,
      }),
      output: z.object({
        containers: z.array(directoryListing),
        nextCursor,
      }),
    },
  },
  { tag: 'Containers' },
);
