package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"poolmeter/catalog/civil"
)

// bulkMethod is how the server gets one statement's rows all at once.
type bulkMethod int

const (
	byCopy   bulkMethod = iota // as a COPY
	byArrays                   // as one array for each argument
	byTimes                    // as an array of the pools whose other arguments, all times, are the same
)

// bulkStatement has a twin in the query files whose name ends in InBulk. Its first argument is a pool, or else a
// subject whose rows a transaction writes once, as it ends, and in the order of bulkStatements.
type bulkStatement struct {
	name   string
	method bulkMethod
	// stage orders a pool's rows. One of an earlier stage than its last must wait until those have been sent.
	// Statements share a stage if their order does not matter.
	stage int
}

// bulkStatements are sent in this order.
var bulkStatements = []bulkStatement{
	{name: "DeleteChunks", method: byTimes, stage: 1},
	{name: "AddBlock", method: byCopy, stage: 2},
	{name: "AddJob", method: byCopy, stage: 2},
	{name: "PutSpareBlock", method: byArrays, stage: 2},
	{name: "PutChunk", method: byArrays, stage: 3},
	{name: "DeleteMinutes", method: byTimes, stage: 4},
	{name: "DeleteJobHours", method: byTimes, stage: 4},
	{name: "DeleteRuns", method: byTimes, stage: 4},
	{name: "DeleteRatedHours", method: byTimes, stage: 4},
	{name: "DeleteDaySums", method: byTimes, stage: 4},
	{name: "DeleteMonthSums", method: byTimes, stage: 4},
	{name: "AddRatedHour", method: byCopy, stage: 5},
	{name: "AddMinutes", method: byCopy, stage: 5},
	{name: "AddJobHour", method: byCopy, stage: 5},
	{name: "AddDaySum", method: byCopy, stage: 5},
	{name: "AddMonthSum", method: byCopy, stage: 5},
	{name: "PutStaleTimes", method: byArrays, stage: 6},
	{name: "DeleteRunningHours", method: byArrays, stage: 6},
	{name: "AddRunningHours", method: byCopy, stage: 6},
	{name: "PutChangeLog", method: byArrays, stage: 6},
}

var bulkPositions = func() map[string]int {
	positions := map[string]int{}
	for i, statement := range bulkStatements {
		positions[statement.name] = i
	}
	return positions
}()

// maxBulkBytes bounds the memory of the rows that wait.
const maxBulkBytes = 4 << 20

// bulk holds rows until a statement needs to see them.
type bulk struct {
	rows  [][][]any // by position in bulkStatements
	bytes int
	// stages has the stage of each pool's last row.
	stages map[string]int
}

// takes reports whether a row can join those that wait.
func (b *bulk) takes(position int, args []any) bool {
	inOrder := bulkStatements[position].stage >= b.stages[poolOf(args)]
	return inOrder && b.bytes < maxBulkBytes
}

func (b *bulk) add(position int, args []any) {
	if b.rows == nil {
		b.rows = make([][][]any, len(bulkStatements))
		b.stages = map[string]int{}
	}
	b.rows[position] = append(b.rows[position], args)
	b.stages[poolOf(args)] = bulkStatements[position].stage
	b.bytes += rowBytes(args)
}

// poolOf returns "" for a subject's row.
func poolOf(row []any) string {
	pool, _ := row[0].(string)
	return pool
}

// rowBytes is about what a row takes, in memory and on the wire.
func rowBytes(row []any) int {
	const valueBytes = 16 // besides any text
	size := valueBytes * len(row)
	for _, value := range row {
		switch value := value.(type) {
		case []byte:
			size += len(value)
		case string:
			size += len(value)
		}
	}
	return size
}

func (b *bulk) send(ctx context.Context, tx pgx.Tx, queries map[string]string) error {
	waiting := b.rows
	*b = bulk{}
	// Statements that go byTimes and follow each other share a round trip.
	var queued pgx.Batch
	for position, rows := range waiting {
		if len(rows) == 0 {
			continue
		}
		statement := bulkStatements[position]
		text := queries[statement.name+"InBulk"]
		if statement.method == byTimes {
			queueByTimes(&queued, text, rows)
			continue
		}
		if err := sendQueued(ctx, tx, &queued); err != nil {
			return err
		}
		if err := sendRows(ctx, tx, statement.method, text, rows); err != nil {
			return err
		}
	}
	return sendQueued(ctx, tx, &queued)
}

// sendQueued leaves the batch empty.
func sendQueued(ctx context.Context, tx pgx.Tx, queued *pgx.Batch) error {
	batch := *queued
	*queued = pgx.Batch{}
	if batch.Len() == 0 {
		return nil
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// sendRows takes byCopy or byArrays.
func sendRows(ctx context.Context, tx pgx.Tx, method bulkMethod, text string, rows [][]any) error {
	if method == byCopy {
		_, err := tx.Conn().PgConn().CopyFrom(ctx, newCopyReader(rows), text)
		return err
	}
	binaryFormat := []int16{pgx.BinaryFormatCode}
	_, err := tx.Conn().PgConn().ExecParams(ctx, text, columnsOf(rows), nil, binaryFormat, nil).Close()
	return err
}

// queueByTimes keeps the times out of arrays, so that the planner can leave out a hypertable's other chunks.
func queueByTimes(batch *pgx.Batch, text string, rows [][]any) {
	const mostTimes = 3
	poolsByTimes := map[[mostTimes]civil.Instant][]string{}
	for _, row := range rows {
		var times [mostTimes]civil.Instant
		for i, arg := range row[1:] {
			times[i] = arg.(civil.Instant)
		}
		poolsByTimes[times] = append(poolsByTimes[times], row[0].(string))
	}
	timeCount := len(rows[0]) - 1
	for times, pools := range poolsByTimes {
		args := []any{pools}
		for _, t := range times[:timeCount] {
			args = append(args, t.Time())
		}
		batch.Queue(text, args...)
	}
}
