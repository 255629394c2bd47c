import { endpointOcr, localOcr } from '../../domain/content/extraction/ocr/setup.js';
import type {
  EngineSetup,
  Recognizers,
} from '../../domain/content/extraction/recognition/engine.js';
import { endpointSpeech, localSpeech } from '../../domain/content/extraction/speech/setup.js';
import type { Settings } from '../settings.js';

function ocrOf(settings: Settings): EngineSetup | undefined {
  const { STOWAGE_OCR_URL: url, STOWAGE_OCR_MODEL: model, STOWAGE_OCR_API_KEY: apiKey } = settings;
  if (!settings.STOWAGE_OCR) return undefined;
  if (!url && !model) return localOcr(settings.STOWAGE_OCR_LANGUAGES, settings.STOWAGE_CACHE);
  if (!url || !model) throw new Error('STOWAGE_OCR_URL and STOWAGE_OCR_MODEL need each other');
  return endpointOcr({ url, model, apiKey });
}

function speechOf(settings: Settings): EngineSetup | undefined {
  const { STOWAGE_SPEECH_URL: url, STOWAGE_SPEECH_API_KEY: apiKey } = settings;
  const { STOWAGE_SPEECH_MODEL: model, STOWAGE_SPEECH_LANGUAGE: language } = settings;
  if (!settings.STOWAGE_SPEECH) return undefined;
  if (!url) return localSpeech({ cacheFolder: settings.STOWAGE_CACHE, model, language });
  if (!model) throw new Error('STOWAGE_SPEECH_URL needs STOWAGE_SPEECH_MODEL');
  return endpointSpeech({ endpoint: { url, apiKey }, model, language });
}

/** The engines for OCR and speech that the settings leave on. Nothing is loaded until a file needs it. */
export function recognizersOf(settings: Settings): Recognizers {
  return { ocr: ocrOf(settings), speech: speechOf(settings) };
}
