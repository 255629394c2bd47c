import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { label } from '../fields.js';
import { ORGANIZATION } from '../paths.js';
import { language, name } from './fields.js';

const containerWithKey = z
  .object({
    containerId: z.string(),
    apiKey: z.string().describe('Admin-level. Shown only here.'),
    restUrl: z.string(),
    mcpUrl: z.string(),
  })
  .meta({ id: 'ContainerWithKey' });

export type ContainerWithKey = z.input<typeof containerWithKey>;

export const CONTAINER_SETUP_ENDPOINTS = defineEndpoints(
  {
    createContainerWithKey: {
      method: 'post',
      path: `${ORGANIZATION}/containers/with-key`,
      summary: 'Make a container and its first key, both or neither',
      input: z.object({
        name,
        language: language.optional(),
        enable: z
          .array(label)
          .max(200)
          .default([])
          .describe("Built-in tools to switch on. Only for the organization's owners and admins."),
      }),
      output: containerWithKey,
      status: 201,
    },
  },
  { tag: 'Containers' },
);
