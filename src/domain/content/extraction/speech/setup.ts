import { pinned, SPEECH_MODEL } from '../../../../adapters/models/default-models.js';
import type { EndpointAddress } from '../../../../adapters/models/endpoint.js';
import { speechModel } from '../../../../adapters/models/speech/speech-model.js';
import type { EngineSetup } from '../recognition/engine.js';

interface EndpointConfig {
  endpoint: EndpointAddress;
  model: string;
  language?: string;
}

export type SpeechConfig = EndpointConfig | { folder: string; language?: string };

/** Raise it when the same recording would be transcribed differently. */
const VERSION = 1;

export function localSpeech(options: {
  cacheFolder: string;
  /** A name on the hub, or a folder. */
  model?: string;
  language?: string;
}): EngineSetup<SpeechConfig> {
  const { cacheFolder, model = SPEECH_MODEL, language } = options;
  const prepareFolder = speechModel(cacheFolder, pinned(model), language);
  return {
    version: `whisper-${VERSION}-${model}-${language ?? 'detected'}`,
    prepare: async (onDownload) => ({ folder: await prepareFolder(onDownload), language }),
  };
}

export function endpointSpeech(config: EndpointConfig): EngineSetup<SpeechConfig> {
  return {
    version: `endpoint-${VERSION}-${config.model}-${config.language ?? 'detected'}`,
    prepare: async () => config,
  };
}
