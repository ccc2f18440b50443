-- name: ReviewDocument
SELECT document FROM review_documents WHERE name = $1;

-- name: PutReviewDocument
INSERT INTO review_documents (name, document) VALUES ($1, $2)
ON CONFLICT (name) DO UPDATE SET document = excluded.document;
