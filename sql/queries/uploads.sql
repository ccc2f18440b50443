-- name: PutUpload
INSERT INTO uploads (id, owner, kind, file, choices, import, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (id) DO UPDATE SET choices = excluded.choices, import = excluded.import, expires_at = excluded.expires_at;

-- name: UploadsOf
SELECT id, owner, kind, file, choices, import, expires_at FROM uploads
WHERE owner = $1 AND expires_at > $2 ORDER BY expires_at DESC, id;

-- name: DeleteUpload
DELETE FROM uploads WHERE id = $1;

-- name: ExpiredUploads
SELECT id FROM uploads WHERE expires_at <= $1;

-- name: AddUploadContent
INSERT INTO upload_contents (id, content) VALUES ($1, $2);

-- name: UploadContent
SELECT content FROM upload_contents WHERE id = $1;

-- name: DeleteUploadContent
DELETE FROM upload_contents WHERE id = $1;

-- name: UploadedBytes
SELECT CAST(coalesce(sum(length(content)), 0) AS bigint) FROM upload_contents;
