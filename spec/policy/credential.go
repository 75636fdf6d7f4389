package policy

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// IsCredential reports whether a field is named like a credential: "password",
// "resetToken", "smtp_pass", "sshKey" and "connectionString" are; "tokenCount",
// "secretary", "boarding_pass" and "sortKey" are not.
func IsCredential(name string) bool {
	words := wordsOf(name)
	joined := strings.Join(words, "")
	if slices.ContainsFunc(anywhere, func(part string) bool { return strings.Contains(joined, part) }) || qualified(words) {
		return true
	}
	for len(words) > 1 && variants[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return false
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch {
	case last == "token" && counts[before]:
		return false
	case last == "pass":
		return !ordinaryPasses[before]
	case last == "key" && before != "" && name == strings.ToUpper(name):
		// In the style of an environment variable, the word before is most often a service.
		return !ordinaryKeys[before]
	case last == "auth" && (databases[before] || services[before]), last == "connection" && databases[before]:
		return true
	case (last == "key" || last == "keys") && (secretKeys[before] || services[before]):
		return true
	case last == "url" || last == "uri":
		return databases[before] || before == "webhook" && slices.ContainsFunc(words, func(word string) bool { return chats[word] })
	case last == "webhook":
		return chats[before]
	}
	return credentials[last] || credentials[before+last] || len(words) == 1 && (last == "authorization" || last == "bearer") || endsAsCredential(before+last)
}

// qualified reports whether words that can only mean a credential are followed by others that
// say which one it is, as in "api_key_readonly", and not by a fact about it, as in "apiKeyId".
func qualified(words []string) bool {
	for i := 1; i < len(words)-1; i++ {
		if unmistakable[words[i-1]+words[i]] {
			return !slices.ContainsFunc(words[i+1:], func(word string) bool { return facts[word] })
		}
	}
	return false
}

// wordsOf splits a name at changes of case and at all but letters, in lower case.
func wordsOf(name string) (words []string) {
	start, previous := 0, ' '
	for i, r := range name + " " {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) || unicode.IsUpper(r) && startsWord(name[i:]) {
			if unicode.IsLetter(previous) {
				words = append(words, strings.ToLower(name[start:i]))
			}
			start = i
		} else if !unicode.IsLetter(previous) {
			start = i
		}
		previous = r
	}
	return words
}

// startsWord reports whether a capital begins a word after others, as in "SSHKey".
func startsWord(rest string) bool {
	return len(rest) > 2 && unicode.IsLower(rune(rest[1])) && unicode.IsLower(rune(rest[2]))
}

// endsAsCredential also finds words that were run together, as in "accesstoken".
func endsAsCredential(text string) bool {
	return slices.ContainsFunc(endings, func(part string) bool { return strings.Contains(text, part) }) && ending.MatchString(text)
}

var (
	anywhere = []string{"password", "passwd", "passphrase", "serviceaccountjson"}
	endings  = []string{"pwd", "secret", "token", "key", "credential"}
	ending   = regexp.MustCompile(`(pwd|secrets?|token|credentials?|(api|private|access|secret|signing|encryption)keys?|` +
		`(access|refresh|api|auth|agent|session)tokens)(hash|value)?$`)

	// variants follow a credential's name to say which one it is, or in what form.
	variants = setOf(`live test prod production staging dev sandbox old new previous current primary secondary v
		hash hashed digest value base b hex pem json enc encrypted plain plaintext raw`)
	// credentials holds single words, and pairs run together.
	credentials = setOf(`pw passcode creds psk dsn jwt mnemonic cvv cvc keystore privkey sshkey authkey masterkey smtppass dbpass
		connectionstring connectionstrings connstring connstr authheader authorizationheader proxyauthorization basicauth sessioncookie authcookie
		recoverycode recoverycodes backupcode backupcodes seedphrase recoveryphrase otpseed totpseed secretanswer securityanswer
		githubpat gitlabpat devopspat sshpriv idrsa resetcode sasurl pkcs`)
	unmistakable = setOf(`apikey apitoken apisecret accesskey accesstoken refreshtoken authtoken secretkey privatekey clientsecret webhooksecret`)
	facts        = setOf(`id ids name names label type kind count length format prefix hint last ref arn path file url uri header scope scopes status
		enabled required set expires expiry expiration ttl lifetime created updated used at date owner description version algorithm`)
	secretKeys = setOf(`ssh rsa dsa ecdsa gpg pgp tls ssl hmac aes jwt priv master deploy license licence auth app application client consumer
		account service server admin shared session subscription stream webhook recovery crypto cipher decryption sign developer unseal`)
	services = setOf(`openai anthropic claude gemini stripe sendgrid mailgun mailchimp postmark twilio aws azure gcp google maps firebase supabase
		github gitlab slack algolia datadog paypal mailjet pusher hubspot shopify zendesk airtable notion mapbox recaptcha cloudflare cloudinary`)
	databases = setOf(`database db connection conn jdbc mongo mongodb redis postgres postgresql pg mysql elastic cloudinary amqp rabbitmq broker smtp`)
	chats     = setOf(`slack discord teams`)

	counts       = setOf(`max min num per`)
	ordinaryKeys = setOf(`sort primary foreign partition range unique composite natural surrogate index row lookup group cache idempotency
		public pub publishable object routing project issue parent item record translation column field customer product order`)
	ordinaryPasses = setOf(`boarding season day week weekly month monthly annual bus rail train transit travel ski lift gym parking gate hall
		visitor event festival backstage press mountain first second third final last single multi render forward back by must did is has
		test tests qa qc inspection exam high low band`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
