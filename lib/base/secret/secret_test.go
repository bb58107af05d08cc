package secret

import "testing"

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"cannot read https://u:p@h/x.csv: no":                     "cannot read https://***@h/x.csv: no",
		"LOAD 's3n://KEY:a/b+c@bucket/x';":                        "LOAD 's3n://***@bucket/x';",
		"http://h:80/a@b http://[::1]:80/a@b s3://b/a@b?c":        "http://h:80/a@b http://[::1]:80/a@b s3://b/a@b?c",
		"http://h/x?format=csv&page=2":                            "http://h/x?format=csv&page=2",
		"http://h/x?page=2&k=1 http://h/x#access_token=1":         "http://h/x?*** http://h/x?***",
		"http://h/x?v=0123456789abcdef0123456789":                 "http://h/x?***",
		"'http://h/x?a=1,2,https://u:p@h/y'":                      "'http://h/x?***,https://***@h/y'",
		"http://***2@h/x http://h/x?***2":                         "http://***2@h/x http://h/x?***2",
		"SET fs.s3a.secret.key 'a/b'; SET fs.s3a.endpoint e":      "SET fs.s3a.secret.key '***'; SET fs.s3a.endpoint e",
		"fs.s3n.awsAccessKeyId=A fs.s3a.bucket.b.session.token=T": "fs.s3n.awsAccessKeyId=*** fs.s3a.bucket.b.session.token=***",
		"SET spark.authenticate.secret 's'; SET spark.master m":   "SET spark.authenticate.secret '***'; SET spark.master m",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
