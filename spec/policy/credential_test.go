package policy_test

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/spec/policy"
)

// A model wrote and labelled both lists.
const (
	credentialNames = `smtp_pass secret_key_base OPENAI_KEY apiKey_live sshKey connectionString dbPass FTP_PASS pass adminPw userPwd passcode
		wifi_passphrase password_confirmation passwordSalt APIKEY apikey2 x-api-key api_key_prod apiKeyV2 stripeKey STRIPE_SECRET_KEY
		sendgrid_key ACME_KEY AWS_SECRET_ACCESS_KEY privateKeyPem private_key_base64 privkey rsaKey deployKey masterKey hmac_key
		licenseKey consumerKey consumer_secret tlsKey gpg_key serviceAccountKey serviceAccountJson AccountKey sharedKey preSharedKey psk
		webhookSecret webhook_signing_secret slackWebhookUrl client_secret_old secretAnswer totpSecret otp_seed SENTRY_DSN dsn
		DATABASE_URL mongoUri redis_url connStr ConnectionStrings db_connection_uri jwt idToken refresh_token_encrypted token_digest
		githubPAT bearer authHeader basicAuth sessionCookie recoveryCodes backup_codes mnemonic seedPhrase cvv creds
		Ocp-Apim-Subscription-Key keystore appKey streamKey api_key_readonly access_token_github apiKeyEU REDIS_AUTH id_rsa`
	ordinaryNames = `passenger bypass boarding_pass seasonPass firstPass passed passRate pass_count passport compass overpass sortKey SORT_KEY
		primaryKey foreign_key partitionKey cacheKey issueKey projectKey i18nKey idempotencyKey publicKey sshPublicKey PUBLIC_KEY objectKey s3Key
		key keys keyName keyValue keyResults keywords keynote monkey turkey hotkey apiKeyId api_key_name tokenCount max_tokens MAX_TOKEN
		promptTokens tokenType tokenizer tokenExpiresAt secretary secretariat secretName isSecretSanta connection connectionId connectionType
		url imageUrl website_url webhookUrl databaseName postalCode countryCodes authorName authMethod cookieConsent seed randomSeed pin
		pattern path dsnap salt testKey newKey credit accountId sessionId baseUrl flagBearer accessTokenExpiresAt secretKeyRef CUSTOMER_KEY`
)

func TestCredentialNamesByKind(t *testing.T) {
	for want, names := range map[bool]string{true: credentialNames, false: ordinaryNames} {
		for name := range strings.FieldsSeq(names) {
			if got := policy.IsCredential(name); got != want {
				t.Errorf("%s is a credential: %t", name, got)
			}
		}
	}
}
