-- name: SaveFormTyped
INSERT INTO form_pages (sha256, typed, status, expires_at) VALUES ($1, $2, 0, $3)
ON CONFLICT (sha256) DO UPDATE SET typed = excluded.typed, expires_at = excluded.expires_at;

-- name: AddFormAnswer
INSERT INTO form_pages (sha256, typed, status, html, expires_at) VALUES ($1, '', $2, $3, $4);

-- name: FindFormPage
SELECT typed, status, html FROM form_pages WHERE sha256 = $1 AND expires_at > $2;

-- name: DeleteExpiredFormPages
DELETE FROM form_pages WHERE expires_at <= $1;

-- name: ClaimFormPost
INSERT INTO form_posts (sha256, next_page, notice, expires_at) VALUES ($1, '', '', $2) ON CONFLICT (sha256) DO NOTHING;

-- name: FindFormPost
SELECT next_page, notice FROM form_posts WHERE sha256 = $1;

-- name: SettleFormPost
UPDATE form_posts SET next_page = $2, notice = $3, expires_at = $4 WHERE sha256 = $1;

-- name: DeleteFormPost
DELETE FROM form_posts WHERE sha256 = $1;

-- name: DeleteExpiredFormPosts
DELETE FROM form_posts WHERE expires_at <= $1;
