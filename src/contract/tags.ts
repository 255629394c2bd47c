/** The sections of the API reference, in order, with their descriptions. */
export const TAGS = {
  Tools: "A container's tools: search, write, explore and the rest.",
  Files: 'Uploading, listing and downloading files.',
  Objects: 'Records that connectors keep in step with another system.',
  Workflows: 'The background jobs of a container.',
  MCP: 'The same tools over the Model Context Protocol.',
  Containers: 'Creating, configuring, moving and deleting containers.',
  'Custom tools': "Tools that a container's owner defines.",
  Sharing: "Members' access to a container.",
  Keys: 'API keys for one container, or for an account.',
  Exports: 'Archives of a container.',
  Insights: "A container's activity, throughput, conflicts and objects.",
  Scopes: 'The users or projects that a container keeps apart.',
  Organizations: 'Organizations, their members and invitations.',
  Accounts: 'Signing up and in, passwords and email addresses.',
  Onboarding: 'Ephemeral containers, and keys for plugins.',
  OAuth: 'The consent page, and what a user has authorized.',
  'Installed agents': 'The agents in a container.',
  'Connecting agents': "A person's answer to an agent that asks to connect.",
  'Developing agents': 'Agents, their versions, keys and verification.',
  'Agent SDK': "What an agent's client calls.",
  'Agent API': "What an agent's server calls, with signed requests.",
  "Agents' applications": 'What an application calls for a user who signed in through its agent.',
  Provisioning: 'Containers that an agent creates for its own users.',
  Server: 'The installation, mostly for its operator.',
} as const;

export type Tag = keyof typeof TAGS;
