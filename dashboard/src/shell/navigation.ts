import {
  Activity,
  BadgeCheck,
  BookOpen,
  Bot,
  Boxes,
  Building2,
  Compass,
  Files,
  House,
  KeyRound,
  Layers,
  LayoutDashboard,
  NotebookText,
  Search,
  Server,
  Settings,
  ShieldCheck,
  Table2,
  UserRound,
  Users,
  Waypoints,
  Webhook,
  Workflow,
  Wrench,
  type LucideIcon,
} from 'lucide-react';

export interface Destination {
  label: string;
  to: string;
  icon: LucideIcon;
  only?: 'managers' | 'operators';
}

export const MAIN_LINKS: Destination[] = [
  { label: 'Home', to: '/', icon: House },
  { label: 'Containers', to: '/containers', icon: Boxes },
  { label: 'Explore', to: '/explore', icon: Compass },
  { label: 'API reference', to: '/reference', icon: BookOpen },
];

export const USER_LINKS: Destination[] = [
  { label: 'Account', to: '/account', icon: UserRound },
  { label: 'Organization settings', to: '/orgs', icon: Building2 },
  { label: 'Your agents', to: '/agents', icon: Bot },
  { label: 'Container management', to: '/management', icon: ShieldCheck, only: 'managers' },
  { label: 'Agent verification', to: '/operator/agents', icon: BadgeCheck, only: 'operators' },
  { label: 'Server', to: '/operator', icon: Server, only: 'operators' },
];

/** By group. Their addresses follow the container's. */
export const CONTAINER_TABS: Record<string, Destination[]> = {
  Content: [
    { label: 'Overview', to: '', icon: LayoutDashboard },
    { label: 'Sources', to: '/sources', icon: Files },
    { label: 'Entries', to: '/entries', icon: NotebookText },
    { label: 'Search', to: '/search', icon: Search },
    { label: 'Graph', to: '/graph', icon: Waypoints },
    { label: 'Objects', to: '/objects', icon: Table2 },
    { label: 'Scopes', to: '/scopes', icon: Layers },
  ],
  Monitor: [
    { label: 'Workflows', to: '/workflows', icon: Workflow },
    { label: 'Activity', to: '/activity', icon: Activity },
  ],
  Manage: [
    { label: 'Tools', to: '/tools', icon: Wrench },
    { label: 'Access', to: '/access', icon: KeyRound },
    { label: 'Webhooks', to: '/webhooks', icon: Webhook },
    { label: 'Connected agents', to: '/connections', icon: Bot },
    { label: 'Sharing', to: '/sharing', icon: Users },
    { label: 'Settings', to: '/settings', icon: Settings },
  ],
};
