// Each peer gets a Python environment of its own, as their dependencies conflict.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const REQUIREMENTS = {
  hindsight: ['hindsight-api==1.1.0'],
  mem0: ['mem0ai==2.2.1', 'fastembed', 'sentence-transformers'],
  pymupdf4llm: ['pymupdf4llm==2.2'],
  rapidocr: ['rapidocr==3.10.0', 'onnxruntime'],
  txtai: ['txtai==9.15.0'],
};

const SCRATCH = join(tmpdir(), 'stowage-peers');

export const PEER_ENVIRONMENT = {
  ...process.env,
  HF_HUB_DISABLE_TELEMETRY: '1',
  MEM0_TELEMETRY: 'False',
  LITELLM_LOCAL_MODEL_COST_MAP: 'True',
};

function run(program: string, ...parameters: string[]): void {
  execFileSync(program, parameters, { stdio: ['ignore', 2, 2] });
}

/** Returns the environment's folder. `uv` links the gigabytes that the peers have in common. */
export function install(peer: keyof typeof REQUIREMENTS): string {
  const [installer, folder] = [join(SCRATCH, 'uv'), join(SCRATCH, peer)];
  const mark = join(folder, REQUIREMENTS[peer].join(' '));
  if (existsSync(mark)) return folder;
  console.error(`Installing ${peer} into ${folder}…`);
  mkdirSync(SCRATCH, { recursive: true });
  const uv = join(installer, 'bin', 'uv');
  if (!existsSync(uv)) {
    run('python3', '-m', 'venv', installer);
    run(join(installer, 'bin', 'pip'), 'install', '--quiet', 'uv');
  }
  run(uv, 'venv', '--quiet', '--clear', folder);
  run(uv, 'pip', 'install', '--quiet', '--python', folder, ...REQUIREMENTS[peer]);
  writeFileSync(mark, '');
  return folder;
}
