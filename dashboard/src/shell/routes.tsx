import type { RouteObject } from 'react-router';
import { agentRoutes, connectionsRoute } from '../pages/agents/routes';
import { AccessPage } from '../pages/container/access';
import { ActivityPage } from '../pages/container/activity';
import { EntryPage } from '../pages/container/entries/detail';
import { EntriesPage } from '../pages/container/entries/list';
import { GraphPage } from '../pages/container/graph/page';
import { ObjectsPage } from '../pages/container/objects/page';
import { OverviewPage } from '../pages/container/overview';
import { ScopesPage } from '../pages/container/scopes';
import { SearchPage } from '../pages/container/search/page';
import { SettingsPage } from '../pages/container/settings/page';
import { SharingPage } from '../pages/container/sharing';
import { SourcesPage } from '../pages/container/sources/page';
import { SourcePage } from '../pages/container/sources/synced/detail';
import { ToolsPage } from '../pages/container/tools';
import { WebhooksPage } from '../pages/container/webhooks/page';
import { WorkflowPage } from '../pages/container/workflows/detail';
import { WorkflowsPage } from '../pages/container/workflows/list';
import { ExplorePage } from '../pages/containers/explore';
import { ContainersPage } from '../pages/containers/list';
import { ManagementPage } from '../pages/containers/management';
import { HomePage } from '../pages/home';
import { OperatorPage } from '../pages/operator';
import { OrganizationPage } from '../pages/organization/page';
import { ProfilePage } from '../pages/profile';
import { ReferencePage } from '../pages/reference/page';
import { ContainerLayout } from './container-layout';

/** These call `useContainer`. */
const containerRoutes: RouteObject[] = [
  { index: true, Component: OverviewPage },
  { path: 'sources', Component: SourcesPage },
  { path: 'sources/:sourceId', Component: SourcePage },
  { path: 'entries', Component: EntriesPage },
  { path: 'entries/:entryId', Component: EntryPage },
  { path: 'search', Component: SearchPage },
  { path: 'graph', Component: GraphPage },
  { path: 'objects', Component: ObjectsPage },
  { path: 'scopes', Component: ScopesPage },
  { path: 'workflows', Component: WorkflowsPage },
  { path: 'workflows/:workflowId', Component: WorkflowPage },
  { path: 'activity', Component: ActivityPage },
  { path: 'tools', Component: ToolsPage },
  { path: 'access', Component: AccessPage },
  { path: 'webhooks', Component: WebhooksPage },
  { path: 'sharing', Component: SharingPage },
  { path: 'settings', Component: SettingsPage },
  connectionsRoute,
];

/** Pages inside the shell, for someone signed in. */
export const dashboardRoutes: RouteObject[] = [
  { path: '/', Component: HomePage },
  { path: '/containers', Component: ContainersPage },
  { path: '/management', Component: ManagementPage },
  { path: '/explore', Component: ExplorePage },
  { path: '/orgs/:org?', Component: OrganizationPage },
  { path: '/account', Component: ProfilePage },
  { path: '/operator', Component: OperatorPage },
  { path: '/reference', Component: ReferencePage },
  { path: '/containers/:containerId', Component: ContainerLayout, children: containerRoutes },
  ...agentRoutes,
];
