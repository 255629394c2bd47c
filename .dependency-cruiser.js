// The layers of src/, as CONTRIBUTING.md draws them. `npm run lint` enforces these rules.
import { readdirSync } from 'node:fs';

/**
 * The subfolders of each folder, from the top layer down. A folder may import a sibling only if
 * that is listed after it, which rules out cycles. A folder that is not listed imports no sibling.
 * @type {Record<string, string>}
 */
const LAYERS = {
  src: 'cli api worker app tools activities workflows domain adapters common client contract',
  'src/domain': 'teams content core',
  'src/cli': 'commands sync',
  'src/api/oauth': 'agents mcp provider',
  'src/tools': 'agents custom-tools management container gate presenters operations',
  'src/domain/teams':
    'management lifecycle oauth membership credentials agents custom-tools manifest webhooks usage access organizations accounts',
  'src/domain/teams/agents': 'connect updates callbacks registry installs',
  'src/domain/content':
    'sources ingestion connectors writes analysis search files sql objects extraction',
  'src/domain/content/search': 'records fields retrieval ranking indexing text',
  'src/domain/core': 'jobs entries feed events secrets containers',
  'src/domain/content/extraction':
    'process bundles mail records tables ocr speech recognition pdf word documents model',
  'src/domain/content/extraction/pdf': 'tables layout drawing',
  'src/app': 'server dispatcher local maintenance monitoring dependencies data-folder',
  'src/adapters/models': 'speech analysis inference store',
  'src/contract': 'agents custom-tools management tools',
  'src/adapters':
    'sources folders temporal models search-index bytes database mail outbound http processes',
};

/** @param {string} parent */
function subfoldersOf(parent) {
  const entries = readdirSync(parent, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

/** @type {(parent: string) => import('dependency-cruiser').IForbiddenRuleType[]} */
function layerRules(parent) {
  const order = LAYERS[parent]?.split(' ') ?? [];
  return subfoldersOf(parent).flatMap((name) => {
    const allowed = order.includes(name) ? order.slice(order.indexOf(name)) : [name];
    const rule = {
      name: 'imports-run-down',
      from: { path: `^${parent}/${name}/` },
      to: { path: `^${parent}/[^/]+/`, pathNot: `^${parent}/(${allowed.join('|')})/` },
    };
    return [rule, ...layerRules(`${parent}/${name}`)];
  });
}

const rules = [
  ...layerRules('src'),
  {
    name: 'contract-imports-only-zod',
    from: { path: '^src/contract/' },
    to: { pathNot: ['^src/contract/', '(^|/)node_modules/zod/'] },
  },
  {
    name: 'client-imports-only-the-contract',
    from: { path: '^src/client/' },
    to: { path: '^src/', pathNot: '^src/(client|contract)/' },
  },
  {
    name: 'workflows-import-only-the-contract',
    from: { path: '^src/workflows/' },
    to: { path: '^src/', pathNot: '^src/(workflows|contract)/' },
  },
  { name: 'imports-resolve', from: {}, to: { couldNotResolve: true, path: '^[.]' } },
];

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    // Unlike the compiler's output, its syntax trees keep imports of types.
    parser: 'swc',
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default'],
    },
  },
};
