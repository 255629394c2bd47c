// The commands that work on this machine's installation as a whole. Each loads only its own code.
import type { Repairs } from '../../app/maintenance/doctor.js';
import type { FilesCopy } from '../../app/maintenance/stored-files.js';
import { print, type OutputOptions } from '../output.js';

export async function doctorCommand(options: OutputOptions & Repairs): Promise<void> {
  const { diagnose } = await import('../../app/maintenance/doctor.js');
  const findings = await diagnose(options);
  const isHealthy = findings.every(({ level }) => level !== 'problem');
  print(options, { healthy: isHealthy, findings }, () =>
    findings
      .flatMap(({ subject, level, message, remedy }) => [
        `${level.padEnd(8)}${subject}: ${message}`,
        ...(remedy ? [`        ${remedy}`] : []),
      ])
      .concat(isHealthy ? 'No problem found.' : [])
      .join('\n'),
  );
  if (!isHealthy) process.exitCode = 1;
}

/** Files that were lost earlier do not stop a copy, but make the command exit with 1. */
function reportCopy(options: OutputOptions, files: FilesCopy, summary: string, more: object): void {
  const missingFiles = files.missing.map((key) => key.fileId);
  print(options, { ...more, copiedFiles: files.copied, missingFiles }, () => summary);
  if (missingFiles.length === 0) return;
  console.error(`stowage: done, but the source lacks the bytes of ${missingFiles.join(', ')}`);
  process.exitCode = 1;
}

export async function backupCommand(target: string, options: OutputOptions): Promise<void> {
  const { backUp } = await import('../../app/maintenance/backup.js');
  const { folder, missingKeyId, ...files } = await backUp(target);
  const summary =
    `The database and ${files.copied} files are in ${folder}. Keep it private.` +
    (missingKeyId ? ` Its secrets need the key ${missingKeyId}, which is not in it.` : '');
  reportCopy(options, files, summary, { folder, missingKeyId });
}

export async function restoreCommand(
  source: string,
  options: OutputOptions & { replace?: boolean },
): Promise<void> {
  const { restoreBackup } = await import('../../app/maintenance/restore.js');
  const { data, unknown, ...files } = await restoreBackup(source, options);
  const summary =
    `Restored into ${data}. Start it with \`stowage serve\`.` +
    (unknown > 0
      ? ` ${unknown} files that the backup lacks are kept: see \`stowage doctor\`.`
      : '');
  reportCopy(options, files, summary, { data });
}

export async function migrateCommand(options: OutputOptions): Promise<void> {
  const { migrateInstallation } = await import('../../app/maintenance/migrate.js');
  const { data, tables, keyFile, ...files } = await migrateInstallation(console.error);
  const summary =
    'Moved and verified. Start Stowage with these settings. ' +
    `The old copies in ${data} are no longer read.` +
    (keyFile
      ? ` The key of the secrets is still only in ${keyFile}: keep it safe, and give it to every process as STOWAGE_SECRET_KEY.`
      : '');
  reportCopy(options, files, summary, { tables, keyFile });
}

export async function rotateKeyCommand(options: OutputOptions): Promise<void> {
  const { rotateSecretKey } = await import('../../app/maintenance/secret-key.js');
  print(options, await rotateSecretKey(), ({ keyId, secrets, keyFile }) => {
    const next = keyFile
      ? `It is in ${keyFile}. Earlier backups hold their own.`
      : 'The processes no longer need the old key; earlier backups do.';
    return `${secrets} secrets are now under the key ${keyId}. ${next}`;
  });
}

export async function resetSecretsCommand(
  options: OutputOptions & { yes?: boolean },
): Promise<void> {
  const { resetSecrets } = await import('../../app/maintenance/secret-key.js');
  print(
    options,
    await resetSecrets(options),
    ({ discarded }) =>
      `Gave up ${discarded} secrets. Start Stowage, then give each source its credentials again, ` +
      'and each webhook its URL and a new secret.',
  );
}
