import { S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { SECOND } from '../../common/time.js';

export interface S3ClientOptions {
  /** For a server other than Amazon's. */
  endpoint?: string;
  region?: string;
  forcePathStyle?: boolean;
  /** Without them, the AWS client looks in its usual places. */
  credentials?: { accessKeyId: string; secretAccessKey: string };
}

const NO_KEYS =
  'There are no keys for the S3 endpoint. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or ' +
  "AWS_PROFILE; AWS_EC2_METADATA_DISABLED=false allows this machine's instance role";

/**
 * Keeps the AWS client from using the instance's role with a custom endpoint. Without keys it asks
 * the instance metadata service, and would send that role's credentials to any server. Only an
 * environment variable turns that off.
 */
function avoidInstanceMetadata(client: S3Client, endpoint: string | undefined): void {
  client.middlewareStack.add(
    (next) => async (request) => {
      // An AWS profile can name an endpoint too.
      if (!(endpoint ?? (await client.config.serviceConfiguredEndpoint?.()))) return next(request);
      process.env.AWS_EC2_METADATA_DISABLED ||= 'true';
      return next(request).catch((cause: Error) => {
        throw cause.name === 'CredentialsProviderError' ? new Error(NO_KEYS, { cause }) : cause;
      });
    },
    { step: 'initialize', priority: 'high' },
  );
}

export function createS3Client(options: S3ClientOptions, overrides?: S3ClientConfig): S3Client {
  const { endpoint, credentials } = options;
  // On Node 20 the client warns about its future releases, in plain text among the JSON logs.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const client = new S3Client({
    endpoint,
    credentials,
    // Other servers seldom have regions, or a host name for each bucket.
    region: options.region ?? (endpoint && 'us-east-1'),
    forcePathStyle: options.forcePathStyle ?? endpoint !== undefined,
    // Not every compatible server understands the checksums that the client adds by default.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: {
      connectionTimeout: 5 * SECOND,
      socketTimeout: 30 * SECOND,
      // A download holds its socket for as long as its reader takes.
      httpAgent: { maxSockets: Infinity },
      httpsAgent: { maxSockets: Infinity },
    },
    ...overrides,
  });
  if (!credentials) avoidInstanceMetadata(client, endpoint);
  return client;
}
