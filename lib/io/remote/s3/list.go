package s3

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"pigpipe/lib/io/files"
)

// oldFolderSuffix ends the markers of Hadoop's first client, and of EMR.
const oldFolderSuffix = "_$folder$"

func folderInfo(name string) *files.Info { return &files.Info{Base: name, Bits: fs.ModeDir | 0o777} }

func fileInfo(name string, size *int64, modified *time.Time, tag *string) *files.Info {
	return &files.Info{Base: name, Bytes: aws.ToInt64(size), Bits: 0o666, Modified: aws.ToTime(modified), Copies: 1, Version: versionOf(tag)}
}

// versionOf returns an ETag in quotes, which some servers leave out of listings.
func versionOf(tag *string) string {
	bare := strings.Trim(aws.ToString(tag), `"`)
	if bare == "" {
		return ""
	}
	return `"` + bare + `"`
}

// listed is a key, or with a delimiter also a prefix of keys, less the prefix of the folder that was listed.
type listed struct {
	rest string
	info *files.Info
}

// isMarker reports whether the object only stands for a folder.
func (l listed) isMarker() bool {
	return !l.info.IsDir() && l.info.Bytes == 0 && (l.rest == "" || strings.HasSuffix(l.rest, "/") || strings.HasSuffix(l.rest, oldFolderSuffix))
}

// eachPage follows a listing to its end, or until visit returns false.
func (o object) eachPage(input s3.ListObjectsV2Input, visit func(*s3.ListObjectsV2Output) bool) error {
	input.Bucket, input.EncodingType = &o.bucket, types.EncodingTypeUrl // XML can't hold every key
	for {
		page, err := call(context.Background(), o, o.client.ListObjectsV2, func() *s3.ListObjectsV2Input { return &input })
		if err != nil {
			return err
		}
		if page.IsTruncated == nil && page.Name == nil {
			return errors.New("the server's reply is no listing")
		}
		if !visit(page) || !aws.ToBool(page.IsTruncated) {
			return nil
		}
		next := aws.ToString(page.NextContinuationToken)
		if next == "" || next == aws.ToString(input.ContinuationToken) {
			return errors.New("the server's listing breaks off, with no way to go on")
		}
		input.ContinuationToken = &next
	}
}

func (o object) hasChildren() (found bool, err error) {
	err = o.eachPage(s3.ListObjectsV2Input{Prefix: aws.String(o.prefix()), MaxKeys: aws.Int32(1)}, func(page *s3.ListObjectsV2Output) bool {
		found = len(page.Contents) > 0
		return !found
	})
	return found, err
}

// list returns what is in the folder and starts with prefix. With no delimiter, that is at any depth.
func (o object) list(prefix, delimiter string) ([]listed, error) {
	name := o.path + "\x00" + prefix + "\x00" + delimiter
	all, found := o.system.listings.Get(name)
	if found {
		return all, nil
	}
	input := s3.ListObjectsV2Input{Prefix: aws.String(o.prefix() + prefix)}
	if delimiter != "" {
		input.Delimiter = &delimiter
	}
	isStray := false
	err := o.eachPage(input, func(page *s3.ListObjectsV2Output) bool {
		add := func(key *string, info *files.Info) {
			rest, isInside := strings.CutPrefix(decodeKey(page, key), o.prefix())
			info.Base, isStray = filepath.Base(rest), isStray || !isInside
			all = append(all, listed{rest, info})
		}
		for _, item := range page.Contents {
			add(item.Key, fileInfo("", item.Size, item.LastModified, item.ETag))
		}
		for _, item := range page.CommonPrefixes {
			add(item.Prefix, folderInfo(""))
		}
		return !isStray
	})
	if err != nil {
		return nil, err
	}
	if isStray {
		return nil, errors.New("the server lists a key that is not in this folder")
	}
	o.system.listings.Put(name, all)
	return all, nil
}

func decodeKey(page *s3.ListObjectsV2Output, key *string) string {
	decoded, err := url.QueryUnescape(aws.ToString(key))
	if err != nil || page.EncodingType != types.EncodingTypeUrl {
		return aws.ToString(key)
	}
	return decoded
}

func (s *system) List(path string) ([]fs.DirEntry, error) {
	entries, err := s.ListPrefix(path, "")
	if err != nil || len(entries) > 0 {
		return entries, err
	}
	info, err := s.Stat(path)
	if err == nil && !info.IsDir() {
		err = &fs.PathError{Op: "list", Path: path, Err: syscall.ENOTDIR}
	}
	return nil, err
}

// errOddKey is for a key that no path names. Passing over it would lose its rows.
var errOddKey = errors.New("the key is no usable path: it has . or .. or nothing between slashes")

func (s *system) ListPrefix(folder, prefix string) (entries []fs.DirEntry, err error) {
	o, err := s.locate("list", folder)
	if err != nil {
		return nil, err
	}
	all, err := o.list(prefix, "/")
	if err != nil {
		return nil, o.failure("list", err)
	}
	byName := map[string]*files.Info{}
	for _, l := range all {
		name := strings.TrimSuffix(l.rest, "/")
		other := byName[name]
		switch {
		case l.isMarker():
		case name == "" || hasDots(name) || strings.Contains(name, "/"):
			return nil, o.below(l.rest).failure("list", errOddKey)
		case other != nil && max(other.Bytes, l.info.Bytes) > 0:
			return nil, o.below(name).failure("list", errors.New("it is both an object and a folder"))
		case other == nil || l.info.IsDir():
			byName[name] = l.info
		}
	}
	for name, info := range byName {
		s.infos.Put(o.below(name).path, info)
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (s *system) ListTree(folder string, skip func(name string) bool) (paths []string, err error) {
	o, err := s.locate("list", folder)
	if err != nil {
		return nil, err
	}
	all, err := o.list("", "")
	if err != nil {
		return nil, o.failure("list", err)
	}
	for _, l := range all {
		if l.isMarker() || slices.ContainsFunc(strings.Split(l.rest, "/"), skip) {
			continue
		}
		below := o.below(l.rest)
		if hasDots(l.rest) || strings.HasSuffix(below.key, "/") {
			return nil, below.failure("list", errOddKey)
		}
		s.infos.Put(below.path, l.info)
		paths = append(paths, below.path)
	}
	slices.SortFunc(paths, compareAsWalked)
	return paths, nil
}

// compareAsWalked puts a slash before every other byte, so that a/b comes before a.txt, as on a disk.
func compareAsWalked(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/' || b[i] != '/' && a[i] < b[i]:
			return -1
		default:
			return 1
		}
	}
	return len(a) - len(b)
}
