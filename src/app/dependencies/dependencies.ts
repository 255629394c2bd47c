import type { Logger } from 'pino';
import type { Installation } from '../../domain/teams/access/installation.js';
import { createMailer, type Mailer } from '../../adapters/mail/mailer.js';
import { openCallbackKey } from '../../domain/teams/agents/callbacks/callback-tokens.js';
import { createCatchUp, type CatchUp } from '../../domain/content/search/indexing/index-sync.js';
import type { Recognizers } from '../../domain/content/extraction/recognition/engine.js';
import { dataPath, readServerAddress } from '../data-folder/data-folder.js';
import type { OnStop } from '../cleanup.js';
import type { ByteStore } from '../../adapters/bytes/byte-store.js';
import type { LanguageModel } from '../../adapters/models/language-model.js';
import type { Models } from '../../adapters/models/models.js';
import type { SearchIndex } from '../../adapters/search-index/search-index.js';
import type { Limits } from '../../common/limits.js';
import type { Store } from '../../domain/core/containers/store.js';
import type { Secrets } from '../../domain/core/secrets/secrets.js';
import {
  openSigningKey,
  openSigningSecret,
  type SigningKey,
} from '../../domain/teams/access/signing-keys.js';
import type { Callbacks } from '../../domain/teams/agents/callbacks/webhook-delivery.js';
import type { CreditFloor } from '../../domain/teams/organizations/credits.js';
import { openIndex } from './open-adapters.js';
import { openConfiguredLanguageModel, openConfiguredModels } from './open-models.js';
import { openSecrets } from './open-secrets.js';
import { recognizersOf } from './open-recognizers.js';
import { openStore, openTrackedBytes } from './open-store.js';
import { outboundOf } from './outbound.js';
import { makeDataPrivate } from '../data-folder/private-files.js';
import { creditFloorOf, limitsOf, type Settings } from '../settings.js';

/** Everything that a server process opens. Each function below `app` is handed only what it uses. */
export interface Dependencies {
  installation: Installation & { signingSecret: string };
  store: Store;
  secrets: Secrets;
  /** Signs ID tokens. */
  oauthKey: SigningKey;
  index: SearchIndex;
  catchUp: CatchUp;
  bytes: ByteStore;
  models: Models;
  /** Only where the operator has named one. */
  languageModel?: LanguageModel;
  recognizers: Recognizers;
  mailer: Mailer;
  callbacks: Callbacks;
  creditFloor: CreditFloor;
  limits: Limits;
  scratchFolder: string;
  /** Where this machine keeps the databases that answer SQL. */
  derivedFolder: string;
  log: Logger;
}

/** Opens the database, the index, the bytes and the models. */
export async function openDependencies(
  settings: Settings,
  { log, scratchFolder }: Pick<Dependencies, 'log' | 'scratchFolder'>,
  onStop: OnStop,
): Promise<Dependencies> {
  const { store, installation } = await openStore(settings);
  onStop(() => store.close());
  const secrets = await openSecrets(settings, store);
  const signingSecret = await openSigningSecret(secrets);
  const bytes = await openTrackedBytes({ store, installation }, settings, onStop);
  makeDataPrivate(settings, log);
  const index = await openIndex(settings, installation.id, onStop);

  const models = await openConfiguredModels(settings, onStop);
  const languageModel = await openConfiguredLanguageModel(settings, onStop);

  const catchUp = createCatchUp(store.db, index);
  const mailer = createMailer(
    { url: settings.STOWAGE_SMTP_URL, from: settings.STOWAGE_MAIL_FROM },
    log,
  );
  return {
    store,
    installation: { ...installation, signingSecret },
    secrets,
    oauthKey: await openSigningKey(secrets, 'oauth'),
    mailer,
    callbacks: {
      outbound: outboundOf(settings),
      callbackKey: await openCallbackKey(secrets),
      signingSecret,
      publicUrl: () => settings.STOWAGE_PUBLIC_URL ?? readServerAddress(settings).publicUrl,
    },
    creditFloor: creditFloorOf(settings),
    bytes,
    index,
    catchUp,
    models,
    languageModel,
    recognizers: recognizersOf(settings),
    limits: limitsOf(settings),
    scratchFolder,
    derivedFolder: dataPath(settings, 'sql'),
    log,
  };
}
