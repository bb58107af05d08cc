package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/logging"

	"pigpipe/lib/io/files"
	"pigpipe/lib/io/remote"
)

const (
	defaultRegion  = "us-east-1"
	googleEndpoint = "https://storage.googleapis.com"
	// roleTimeout is how long a machine has to show that it has a role, before requests go unsigned.
	roleTimeout = 5 * time.Second
)

// settings are those that come before the SDK's own: a script's properties, and the variables for gs://.
type settings struct {
	endpoint, region, pathStyle string
	id, secret, token           string
	isAnonymous                 bool
	encryption                  types.ServerSideEncryption
	encryptionKey               string
}

func (s *system) settingsOf(bucket string) settings {
	unsigned := strings.ToLower(os.Getenv("AWS_NO_SIGN_REQUEST"))
	isAnonymous := unsigned == "yes" || unsigned == "true" || unsigned == "1"
	if s.isGoogle {
		return settings{id: os.Getenv("GS_ACCESS_KEY_ID"), secret: os.Getenv("GS_SECRET_ACCESS_KEY"), isAnonymous: isAnonymous}
	}
	property := func(names ...string) string {
		for _, prefix := range []string{"fs.s3a.bucket." + bucket + ".", "fs.s3a."} {
			for _, name := range names {
				setting := os.Getenv(files.PropertyVariable(prefix + name))
				if setting != "" {
					return setting
				}
			}
		}
		return ""
	}
	found := settings{
		endpoint: property("endpoint"), region: property("endpoint.region"), pathStyle: property("path.style.access"),
		id: property("access.key", "awsAccessKeyId"), secret: property("secret.key", "awsSecretAccessKey"), token: property("session.token"),
		isAnonymous:   isAnonymous || strings.HasSuffix(property("aws.credentials.provider"), ".AnonymousAWSCredentialsProvider"),
		encryption:    types.ServerSideEncryption(property("encryption.algorithm", "server-side-encryption-algorithm")),
		encryptionKey: property("encryption.key", "server-side-encryption.key"),
	}
	switch {
	case found.endpoint == "s3.amazonaws.com": // Hadoop's way to say "any region"
		found.endpoint = ""
	case found.endpoint == "" || strings.Contains(found.endpoint, "://"):
	case property("connection.ssl.enabled") == "false":
		found.endpoint = "http://" + found.endpoint
	default:
		found.endpoint = "https://" + found.endpoint
	}
	return found
}

// client is a connection with one set of settings, to any of the server's buckets.
type client struct {
	*s3.Client
	isAnonymous bool
	// encryption and encryptionKey go with each new object.
	encryption    types.ServerSideEncryption
	encryptionKey *string
}

func newClient(given settings, isGoogle bool) (*client, error) {
	transport := awshttp.NewBuildableClient().WithTransportOptions(remote.Configure)
	standard, err := config.LoadDefaultConfig(context.Background(), config.WithHTTPClient(transport), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("can't read the AWS settings: %w", err)
	}
	c := new(client)
	if err := c.setEncryption(given); err != nil {
		return nil, err
	}
	standard.Credentials, err = chooseCredentials(given, standard.Credentials)
	if err != nil {
		return nil, err
	}
	c.Client = s3.NewFromConfig(standard, func(o *s3.Options) {
		o.Region = cmp.Or(given.region, o.Region, defaultRegion)
		o.Retryer = newRetryer()
		// Many servers refuse the checksums that the SDK would add. TLS or the signature covers the body anyway.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.ContinueHeaderThresholdBytes = -1
		if given.endpoint != "" {
			o.BaseEndpoint = &given.endpoint
		}
		if isGoogle {
			adaptToGoogle(o)
		}
		o.UsePathStyle = given.pathStyle == "true" || given.pathStyle != "false" && o.BaseEndpoint != nil
		c.isAnonymous = aws.IsCredentialsProvider(o.Credentials, aws.AnonymousCredentials{})
	})
	return c, nil
}

// setEncryption refuses a kind that we lack, since the data would be stored with less protection than was asked for.
func (c *client) setEncryption(given settings) error {
	switch given.encryption {
	case "", types.ServerSideEncryptionAes256:
		c.encryption = given.encryption
	case "SSE-KMS":
		c.encryption = types.ServerSideEncryptionAwsKms
		if given.encryptionKey != "" {
			c.encryptionKey = &given.encryptionKey
		}
	default:
		return fmt.Errorf("fs.s3a.encryption.algorithm is %s, but only AES256 and SSE-KMS are supported", given.encryption)
	}
	return nil
}

// chooseCredentials falls back on none, which serves for a public bucket, only if none are configured.
func chooseCredentials(given settings, standard aws.CredentialsProvider) (aws.CredentialsProvider, error) {
	switch {
	case given.isAnonymous:
		return aws.AnonymousCredentials{}, nil
	case given.id != "" && given.secret != "":
		return credentials.NewStaticCredentialsProvider(given.id, given.secret, given.token), nil
	case given.id != "" || given.secret != "":
		return nil, errors.New("only one of the access key and the secret key is set")
	}
	if aws.IsCredentialsProvider(standard, new(ec2rolecreds.Provider)) { // the end of the SDK's chain
		ctx, cancel := context.WithTimeout(context.Background(), roleTimeout)
		defer cancel()
		if _, err := standard.Retrieve(ctx); err != nil {
			return aws.AnonymousCredentials{}, nil //nolint:nilerr // the machine has no role
		}
	}
	if _, err := standard.Retrieve(context.Background()); err != nil {
		return nil, fmt.Errorf("can't get the AWS credentials: %w", withoutProcessOutput(err))
	}
	return standard, nil
}

// withoutProcessOutput replaces an error that may quote what a credential_process has printed.
func withoutProcessOutput(err error) error {
	if _, isProcess := errors.AsType[*processcreds.ProviderError](err); isProcess {
		return errors.New("the profile's credential_process failed, or printed no valid credentials")
	}
	return err
}

// adaptToGoogle points a client at Cloud Storage, unless the user has named another endpoint.
func adaptToGoogle(o *s3.Options) {
	o.HTTPSignerV4 = googleSigner{v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })}
	if o.BaseEndpoint != nil {
		return
	}
	o.BaseEndpoint, o.Region = aws.String(googleEndpoint), "auto"
	if keys, err := o.Credentials.Retrieve(context.Background()); err == nil && keys.SessionToken != "" {
		o.Credentials = aws.AnonymousCredentials{} // the token is Amazon's, and not for Google to see
	}
}

// googleSigner leaves Accept-Encoding unsigned, since Google changes it before it checks the signature.
type googleSigner struct{ signer s3.HTTPSignerV4 }

func (g googleSigner) SignHTTP(ctx context.Context, keys aws.Credentials, r *http.Request, hash, service, region string, now time.Time, options ...func(*v4.SignerOptions)) error {
	r.Header.Del("Accept-Encoding")
	defer r.Header.Set("Accept-Encoding", "gzip") // or Google would unpack a gzip object, and ignore the range
	return g.signer.SignHTTP(ctx, keys, r, hash, service, region, now, options...)
}

// newRetryer is the SDK's, which knows the codes to retry and a 200 with an error in its body, with our pauses.
func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts, o.RateLimiter = remote.Attempts(), ratelimit.None
		o.Retryables = append(o.Retryables, retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
			if remote.IsRetryable(statusOf(err)) || codeOf(err) == "InternalError" || isCutShort(err) {
				return aws.TrueTernary
			}
			return aws.UnknownTernary
		}))
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, err error) (time.Duration, error) {
			pause, retries := remote.Pause(max(attempt, 1), err, headerOf(err))
			if !retries {
				return 0, err
			}
			return pause, nil
		})
	})
}
