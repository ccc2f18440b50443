components:
  schemas:
    Applied:
      additionalProperties: false
      properties:
        at:
          format: date-time
          type:
            - string
            - "null"
        billed:
          items:
            $ref: "#/components/schemas/CostChange"
          type:
            - array
            - "null"
        carried:
          items:
            $ref: "#/components/schemas/Carried"
          type:
            - array
            - "null"
        changes:
          items:
            $ref: "#/components/schemas/Change"
          type:
            - array
            - "null"
        costs:
          items:
            $ref: "#/components/schemas/CostChange"
          type:
            - array
            - "null"
        dry_run:
          type: boolean
        ledger_only:
          items:
            type: string
          type:
            - array
            - "null"
        replaces:
          format: int64
          type: integer
        revision:
          format: int64
          type: integer
        until:
          format: date-time
          type:
            - string
            - "null"
        warnings:
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - dry_run
        - at
        - until
        - changes
        - warnings
        - costs
        - ledger_only
      type: object
    Boost:
      additionalProperties: false
      properties:
        author:
          type: string
        boost:
          format: int64
          type: integer
        cu:
          format: int64
          type: integer
        ended_by:
          type: string
        from:
          format: date-time
          type:
            - string
            - "null"
        queue:
          type: string
        reason:
          type: string
        recorded_at:
          format: date-time
          type:
            - string
            - "null"
        status:
          type: string
        to:
          format: date-time
          type:
            - string
            - "null"
        unit:
          type: string
        until:
          format: date-time
          type:
            - string
            - "null"
      required:
        - cu
        - from
        - to
        - until
        - status
        - reason
        - author
        - recorded_at
      type: object
    BoostRequestBody:
      additionalProperties: false
      properties:
        cu:
          format: int64
          minimum: 1
          type: integer
        dry_run:
          type: boolean
        from:
          description: Past or future. The default is now.
          format: date-time
          type: string
        queue:
          description: Only in a pool that is sized by its queues.
          type: string
        reason:
          type: string
        until:
          format: date-time
          type: string
      required:
        - cu
        - until
        - reason
      type: object
    Boosted:
      additionalProperties: false
      properties:
        boosts:
          items:
            $ref: "#/components/schemas/Boost"
          type:
            - array
            - "null"
        costs:
          items:
            $ref: "#/components/schemas/CostChange"
          type:
            - array
            - "null"
        dry_run:
          type: boolean
        ledger_only:
          type: boolean
        pool:
          type: string
        repeated:
          type: boolean
        warnings:
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - pool
        - dry_run
        - repeated
        - boosts
        - costs
        - warnings
        - ledger_only
      type: object
    CalendarImportBody:
      additionalProperties: false
      properties:
        dry_run:
          type: boolean
        from:
          description: The first date to take. The default is 1 January, five years ago.
          type: string
        ics:
          description: The file's text.
          type: string
        until:
          description: The last date to take. The default is 31 December, ten years on.
          type: string
      required:
        - ics
      type: object
    Carried:
      additionalProperties: false
      properties:
        at:
          format: date-time
          type:
            - string
            - "null"
        replaces:
          format: int64
          type: integer
        revision:
          format: int64
          type: integer
      required:
        - at
        - replaces
      type: object
    CatalogEditBody:
      additionalProperties: false
      properties:
        allow_remove:
          type: boolean
        at:
          description: Backdates the revision.
          format: date-time
          type: string
        base_revision:
          description: As read, or 0 for the first catalog. A stale one gets a 409.
          format: int64
          type: integer
        carry:
          description: Backdates only what changes in the newest catalog, through later revisions.
          type: boolean
        dry_run:
          type: boolean
        same_prices:
          description: Lets a pool's prices stay the same numbers in another currency.
          type: boolean
        whole:
          description: Backdates the catalog as it is, until the next revision.
          type: boolean
        yaml:
          description: The whole catalog.
          type: string
      required:
        - yaml
        - base_revision
      type: object
    Cause:
      additionalProperties: false
      properties:
        facts:
          enum:
            - usage
            - readings
            - scans
            - catalog
            - stop
          type: string
        from:
          format: date-time
          type:
            - string
            - "null"
        origin:
          type: string
        to:
          format: date-time
          type:
            - string
            - "null"
        values:
          format: int64
          type: integer
      required:
        - facts
        - origin
        - from
        - to
      type: object
    Change:
      additionalProperties: false
      properties:
        acts:
          format: date-time
          type:
            - string
            - "null"
        change:
          type: string
        note:
          type: string
        subject:
          type: string
      required:
        - subject
        - change
        - acts
      type: object
    Changes:
      additionalProperties: false
      properties:
        causes:
          items:
            $ref: "#/components/schemas/Cause"
          type:
            - array
            - "null"
        corrects_invoice:
          format: int64
          type: integer
        quantities:
          items:
            $ref: "#/components/schemas/QuantityChange"
          type:
            - array
            - "null"
        used_cu_hours:
          description: The change since the month was last billed.
          type: string
      required:
        - corrects_invoice
        - causes
        - used_cu_hours
        - quantities
      type: object
    ClosedMonth:
      additionalProperties: false
      properties:
        account:
          description: Left out, with the invoice, for a token that is limited to pools.
          type: string
        invoice:
          format: int64
          type: integer
        month:
          type: string
      required:
        - month
      type: object
    Condition:
      additionalProperties: false
      properties:
        account:
          type:
            - string
            - "null"
        detail:
          type: string
        kind:
          type: string
        message:
          type: string
        pool:
          type:
            - string
            - "null"
        severity:
          type: string
        since:
          format: date-time
          type:
            - string
            - "null"
      required:
        - kind
        - severity
        - account
        - pool
        - since
        - message
      type: object
    CostCause:
      additionalProperties: false
      properties:
        amount:
          type: string
        cause:
          type: string
      required:
        - cause
        - amount
      type: object
    CostChange:
      additionalProperties: false
      properties:
        account:
          type: string
        after:
          type: string
        before:
          type: string
        change:
          type: string
        currency:
          type: string
        currency_before:
          type: string
        from_use:
          type: boolean
        month:
          type: string
      required:
        - account
        - month
        - currency
        - currency_before
        - before
        - after
      type: object
    CostRow:
      additionalProperties: false
      properties:
        account:
          type:
            - string
            - "null"
        amount:
          type: string
        causes:
          items:
            $ref: "#/components/schemas/CostCause"
          type:
            - array
            - "null"
        change:
          type: string
        currency:
          type: string
        day:
          type:
            - string
            - "null"
        hour:
          type:
            - string
            - "null"
        kind:
          type:
            - string
            - "null"
        month:
          type:
            - string
            - "null"
        pool:
          type:
            - string
            - "null"
        previous:
          type: string
        queue:
          type:
            - string
            - "null"
        team:
          type:
            - string
            - "null"
        used_cu_hours:
          type: string
        used_hours_by_unit:
          additionalProperties:
            type: string
          type: object
      required:
        - currency
        - amount
        - used_cu_hours
      type: object
    Coverage:
      additionalProperties: false
      properties:
        assumed_minutes:
          format: int64
          type: integer
        minutes:
          format: int64
          type: integer
        missing_minutes:
          format: int64
          type: integer
        pool:
          type: string
        unbilled_cu_hours:
          type: string
        unit:
          type: string
      required:
        - pool
        - minutes
        - missing_minutes
        - assumed_minutes
      type: object
    DifferingRange:
      additionalProperties: false
      properties:
        cause:
          type: string
        charges:
          enum:
            - usage
            - purchase
            - all
          type: string
        difference:
          type: string
        from:
          format: date-time
          type:
            - string
            - "null"
        ours:
          type: string
        theirs:
          type: string
        to:
          format: date-time
          type:
            - string
            - "null"
      required:
        - from
        - to
        - charges
        - ours
        - theirs
        - difference
        - cause
      type: object
    Discarded:
      additionalProperties: false
      properties:
        from:
          format: date-time
          type:
            - string
            - "null"
        pool:
          type: string
        to:
          format: date-time
          type:
            - string
            - "null"
      required:
        - pool
        - from
        - to
      type: object
    DriverStatus:
      additionalProperties: false
      properties:
        detail:
          type: string
        driver:
          type: string
        pool:
          type: string
        state:
          type: string
      required:
        - pool
        - driver
        - state
      type: object
    ErrorDetail:
      additionalProperties: false
      properties:
        location:
          description: Where the error occurred, e.g. 'body.items[3].tags' or 'path.thing-id'
          type: string
        message:
          description: Error message text
          type: string
        value:
          description: The value at the given location
      type: object
    ErrorModel:
      additionalProperties: false
      properties:
        detail:
          description: A human-readable explanation specific to this occurrence of the problem.
          examples:
            - Property foo is required but is missing.
          type: string
        errors:
          description: Optional list of individual error details
          items:
            $ref: "#/components/schemas/ErrorDetail"
          type:
            - array
            - "null"
        instance:
          description: A URI reference that identifies the specific occurrence of the problem.
          examples:
            - https://example.com/error-log/abc123
          format: uri
          type: string
        status:
          description: HTTP status code
          examples:
            - 400
          format: int64
          type: integer
        title:
          description: A short, human-readable summary of the problem type. This value should not change between occurrences of the error.
          examples:
            - Bad Request
          type: string
        type:
          default: about:blank
          description: A URI reference to human-readable documentation for the error.
          examples:
            - https://example.com/errors/example
          format: uri
          type: string
      type: object
    Explanation:
      additionalProperties: false
      properties:
        account:
          type: string
        amount:
          type: string
        author:
          type: string
        billed_before:
          type: string
        changes:
          $ref: "#/components/schemas/Changes"
        currency:
          type: string
        effects:
          items:
            $ref: "#/components/schemas/QueueCharge"
          type:
            - array
            - "null"
        fee:
          type: string
        for_month:
          type: string
        kind:
          type: string
        line:
          format: int64
          type: integer
        month:
          type: string
        package:
          type: string
        pool:
          type: string
        quantity:
          type: string
        reason:
          type: string
        rerated:
          type: string
        rounding:
          type: string
        rows:
          items:
            $ref: "#/components/schemas/Reason"
          type:
            - array
            - "null"
        tax_percent:
          type: string
        team:
          type: string
        unit:
          type: string
        unit_price:
          type: string
      required:
        - account
        - month
        - currency
        - rows
        - line
        - kind
        - amount
        - tax_percent
      type: object
    Facts:
      additionalProperties: false
      properties:
        jobs:
          items:
            $ref: "#/components/schemas/JobRow"
          type:
            - array
            - "null"
        samples:
          items:
            $ref: "#/components/schemas/SampleRow"
          type:
            - array
            - "null"
        scans:
          items:
            $ref: "#/components/schemas/ScanRow"
          type:
            - array
            - "null"
      type: object
    File:
      additionalProperties: false
      properties:
        columns:
          items:
            $ref: "#/components/schemas/FileColumn"
          type:
            - array
            - "null"
        decimal_mark:
          enum:
            - point
            - comma
          type: string
        header_row:
          format: int64
          type: integer
        job_steps:
          description: Steps of Slurm's jobs, which were skipped.
          format: int64
          type: integer
        name:
          type: string
        notes:
          description: What a person should know of all this, in sentences.
          items:
            type: string
          type:
            - array
            - "null"
        rows:
          format: int64
          type: integer
        running_jobs:
          format: int64
          type: integer
        separator:
          type: string
        shape:
          enum:
            - usage
            - wide
            - scans
            - jobs
          type: string
        skipped_columns:
          items:
            type: string
          type:
            - array
            - "null"
        steps:
          items:
            $ref: "#/components/schemas/FileStep"
          type:
            - array
            - "null"
        summed_over:
          items:
            type: string
          type:
            - array
            - "null"
        unknown_queue_count:
          format: int64
          type: integer
        unknown_queues:
          description: The first 100 that the catalog lacks.
          items:
            $ref: "#/components/schemas/UnknownQueue"
          type:
            - array
            - "null"
        unstarted_jobs:
          description: Jobs that never started, which were skipped.
          format: int64
          type: integer
        zones:
          description: The zones of the times without an offset.
          items:
            $ref: "#/components/schemas/FileZone"
          type:
            - array
            - "null"
      required:
        - name
        - shape
        - rows
        - columns
        - zones
        - steps
        - summed_over
        - skipped_columns
        - unknown_queues
        - unknown_queue_count
        - notes
      type: object
    FileColumn:
      additionalProperties: false
      properties:
        column:
          type: string
        given:
          type: string
        header:
          type: string
      required:
        - column
      type: object
    FileStep:
      additionalProperties: false
      properties:
        seconds:
          format: int32
          type: integer
        series:
          format: int64
          type: integer
      required:
        - seconds
        - series
      type: object
    FileZone:
      additionalProperties: false
      properties:
        from:
          enum:
            - column
            - header
            - option
            - catalog
          type: string
        zone:
          type: string
      required:
        - zone
        - from
      type: object
    Forecast:
      additionalProperties: false
      properties:
        account:
          type: string
        budget:
          type: string
        currency:
          type: string
        forecast:
          type: string
        lines:
          items:
            $ref: "#/components/schemas/Line"
          type:
            - array
            - "null"
        month:
          type: string
        over_budget:
          type: string
        recent_use:
          items:
            $ref: "#/components/schemas/RecentUse"
          type:
            - array
            - "null"
        so_far:
          type: string
        tax:
          type: string
        team_budgets:
          description: Each covers all accounts, so do not add them up.
          items:
            $ref: "#/components/schemas/TeamBudget"
          type:
            - array
            - "null"
        total:
          type: string
      required:
        - account
        - month
        - currency
        - so_far
        - forecast
        - tax
        - total
        - lines
      type: object
    Head:
      additionalProperties: false
      properties:
        account:
          type: string
        closed_at:
          format: date-time
          type: string
        closed_by:
          type: string
        corrects:
          description: The numbers of the invoices that a credit note corrects.
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        credit_note:
          description: True if the total is below zero.
          type: boolean
        currency:
          type: string
        doubts:
          items:
            $ref: "#/components/schemas/Condition"
          type:
            - array
            - "null"
        from:
          format: date-time
          type:
            - string
            - "null"
        month:
          type: string
        number:
          format: int64
          type: integer
        status:
          type: string
        subtotal:
          type: string
        tax:
          type: string
        to:
          format: date-time
          type:
            - string
            - "null"
        total:
          type: string
      required:
        - account
        - month
        - status
        - from
        - to
        - currency
        - subtotal
        - tax
        - total
      type: object
    Import:
      additionalProperties: false
      properties:
        accounts:
          description: Those that it has scans of.
          items:
            type: string
          type:
            - array
            - "null"
        author:
          type: string
        file:
          type: string
        first:
          format: date-time
          type:
            - string
            - "null"
        imported_at:
          format: date-time
          type:
            - string
            - "null"
        last:
          format: date-time
          type:
            - string
            - "null"
        number:
          format: int64
          type: integer
        pools:
          items:
            type: string
          type:
            - array
            - "null"
        retraction:
          $ref: "#/components/schemas/Retraction"
        values:
          format: int64
          type: integer
      required:
        - number
        - imported_at
        - author
        - file
        - values
        - first
        - last
        - pools
        - accounts
      type: object
    Imported:
      additionalProperties: false
      properties:
        closed_months:
          description: The next open invoice bills any difference in these.
          items:
            $ref: "#/components/schemas/ClosedMonth"
          type:
            - array
            - "null"
        corrected:
          format: int64
          type: integer
        discarded:
          items:
            $ref: "#/components/schemas/Discarded"
          type:
            - array
            - "null"
        dry_run:
          type: boolean
        files:
          items:
            $ref: "#/components/schemas/File"
          type:
            - array
            - "null"
        imports:
          description: The number of each file or push, by which it can be retracted.
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        invoices:
          description: Only in a dry run, for who may read costs.
          items:
            $ref: "#/components/schemas/InvoiceChange"
          type:
            - array
            - "null"
        new:
          format: int64
          type: integer
        outside_life:
          items:
            $ref: "#/components/schemas/OutsideLife"
          type:
            - array
            - "null"
        repeated:
          format: int64
          type: integer
        superseded:
          format: int64
          type: integer
      required:
        - new
        - repeated
        - corrected
        - superseded
        - outside_life
        - files
        - imports
        - closed_months
      type: object
    Invoice:
      additionalProperties: false
      properties:
        account:
          type: string
        chargeback:
          items:
            $ref: "#/components/schemas/QueueCharge"
          type:
            - array
            - "null"
        closed_at:
          format: date-time
          type: string
        closed_by:
          type: string
        corrects:
          description: The numbers of the invoices that a credit note corrects.
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        coverage:
          items:
            $ref: "#/components/schemas/Coverage"
          type:
            - array
            - "null"
        credit_note:
          description: True if the total is below zero.
          type: boolean
        currency:
          type: string
        doubts:
          items:
            $ref: "#/components/schemas/Condition"
          type:
            - array
            - "null"
        from:
          format: date-time
          type:
            - string
            - "null"
        lines:
          items:
            $ref: "#/components/schemas/Line"
          type:
            - array
            - "null"
        month:
          type: string
        number:
          format: int64
          type: integer
        status:
          type: string
        subtotal:
          type: string
        tax:
          type: string
        taxes:
          items:
            $ref: "#/components/schemas/Tax"
          type:
            - array
            - "null"
        teams:
          items:
            $ref: "#/components/schemas/TeamCharge"
          type:
            - array
            - "null"
        to:
          format: date-time
          type:
            - string
            - "null"
        total:
          type: string
        unpriced_scans:
          format: int64
          type: integer
      required:
        - lines
        - taxes
        - chargeback
        - teams
        - coverage
        - account
        - month
        - status
        - from
        - to
        - currency
        - subtotal
        - tax
        - total
      type: object
    InvoiceChange:
      additionalProperties: false
      properties:
        account:
          type: string
        after:
          type: string
        before:
          type: string
        change:
          type: string
        currency:
          type: string
        invoice:
          description: Its number, if the month is closed.
          format: int64
          type: integer
        month:
          type: string
        teams:
          description: Those whose part changes.
          items:
            $ref: "#/components/schemas/TeamChange"
          type:
            - array
            - "null"
      required:
        - account
        - month
        - currency
        - before
        - after
        - change
        - teams
      type: object
    Job:
      additionalProperties: false
      properties:
        account:
          type: string
        amount:
          type: string
        bytes:
          format: int64
          type: integer
        cu:
          format: double
          type: number
        currency:
          type: string
        end:
          format: date-time
          type:
            - string
            - "null"
        job_id:
          type: string
        labels:
          additionalProperties:
            type: string
          type: object
        pool:
          type: string
        queue:
          type: string
        running:
          type: boolean
        start:
          format: date-time
          type:
            - string
            - "null"
        team:
          type: string
        unit:
          type: string
        used_cu_hours:
          type: string
        user:
          type: string
      required:
        - job_id
        - account
        - queue
        - start
        - end
        - running
        - currency
        - amount
      type: object
    JobRow:
      additionalProperties: false
      properties:
        cu:
          oneOf:
            - type: string
            - type: number
        end:
          description: Left out while the job is running.
          oneOf:
            - type: string
            - type: number
        job_id:
          oneOf:
            - type: string
            - type: number
        labels:
          additionalProperties:
            oneOf:
              - type: string
              - type: number
          type: object
        pool:
          description: Needed unless the parameter pool is set.
          oneOf:
            - type: string
            - type: number
        queue:
          oneOf:
            - type: string
            - type: number
        start:
          oneOf:
            - type: string
            - type: number
        team:
          oneOf:
            - type: string
            - type: number
        user:
          oneOf:
            - type: string
            - type: number
      required:
        - job_id
        - start
        - cu
      type: object
    Line:
      additionalProperties: false
      properties:
        amount:
          type: string
        author:
          type: string
        changes:
          $ref: "#/components/schemas/Changes"
        effects:
          items:
            $ref: "#/components/schemas/QueueCharge"
          type:
            - array
            - "null"
        fee:
          type: string
        for_month:
          type: string
        kind:
          type: string
        line:
          format: int64
          type: integer
        package:
          type: string
        pool:
          type: string
        quantity:
          type: string
        reason:
          type: string
        tax_percent:
          type: string
        team:
          type: string
        unit:
          type: string
        unit_price:
          type: string
      required:
        - line
        - kind
        - amount
        - tax_percent
      type: object
    ManualLineBody:
      additionalProperties: false
      properties:
        account:
          minLength: 1
          type: string
        amount:
          description: Above zero, in the account's currency, before tax.
          examples:
            - "120.50"
          type: string
        new_team:
          description: Accepts a team that neither the catalog nor the account's costs have.
          type: boolean
        reason:
          description: The text that the invoice shows.
          type: string
        team:
          description: The team that bears it.
          type: string
      required:
        - account
        - amount
        - reason
      type: object
    OutsideLife:
      additionalProperties: false
      properties:
        facts:
          format: int64
          type: integer
        first:
          format: date-time
          type:
            - string
            - "null"
        last:
          format: date-time
          type:
            - string
            - "null"
        pool:
          type: string
      required:
        - pool
        - facts
        - first
        - last
      type: object
    PackageStatus:
      additionalProperties: false
      properties:
        account:
          type: string
        cu_hours:
          type: string
        from:
          format: date-time
          type:
            - string
            - "null"
        lapsing_cu_hours:
          type: string
        left_cu_hours:
          type: string
        package:
          type: string
        runs_out:
          type: string
        to:
          format: date-time
          type:
            - string
            - "null"
      required:
        - account
        - package
        - from
        - to
        - cu_hours
        - left_cu_hours
        - lapsing_cu_hours
      type: object
    PoolStatus:
      additionalProperties: false
      properties:
        actual_assumed:
          type: boolean
        actual_cu:
          format: double
          type:
            - number
            - "null"
        boosts:
          items:
            $ref: "#/components/schemas/Boost"
          type:
            - array
            - "null"
        next_change:
          $ref: "#/components/schemas/Range"
        planned_cu:
          format: int64
          type: integer
        pool:
          type: string
        queues:
          items:
            $ref: "#/components/schemas/QueueStatus"
          type:
            - array
            - "null"
        runs:
          items:
            $ref: "#/components/schemas/Run"
          type:
            - array
            - "null"
        schedules:
          items:
            $ref: "#/components/schemas/ScheduleStatus"
          type:
            - array
            - "null"
        sizing:
          type: string
        split:
          $ref: "#/components/schemas/Split"
        subscribed_cu:
          format: int64
          type: integer
        unit:
          type: string
        used_cu:
          format: double
          type:
            - number
            - "null"
      required:
        - pool
        - sizing
        - subscribed_cu
        - planned_cu
        - actual_cu
        - actual_assumed
        - used_cu
        - split
        - queues
        - schedules
        - runs
        - next_change
      type: object
    QuantityChange:
      additionalProperties: false
      properties:
        change:
          type: string
        kind:
          type: string
        unit:
          type: string
        unit_price:
          type: string
      required:
        - kind
        - unit_price
        - unit
        - change
      type: object
    QueueCharge:
      additionalProperties: false
      properties:
        amount:
          type: string
        pool:
          type: string
        queue:
          type: string
        team:
          type: string
        teams:
          description: What each team bears, if the queue had several.
          items:
            $ref: "#/components/schemas/TeamCharge"
          type:
            - array
            - "null"
        used_cu_hours:
          type: string
      required:
        - queue
        - amount
      type: object
    QueueStatus:
      additionalProperties: false
      properties:
        actual_cu:
          format: double
          type:
            - number
            - "null"
        allocated_cu:
          format: int64
          type:
            - integer
            - "null"
        queue:
          type: string
        used_cu:
          format: double
          type:
            - number
            - "null"
      required:
        - queue
        - allocated_cu
        - used_cu
        - actual_cu
      type: object
    Range:
      additionalProperties: false
      properties:
        boosts:
          items:
            format: int64
            type: integer
          type:
            - array
            - "null"
        from:
          format: date-time
          type:
            - string
            - "null"
        planned_cu:
          format: int64
          type: integer
        queues:
          additionalProperties:
            format: int64
            type: integer
          type: object
        subscribed_cu:
          format: int64
          type: integer
        to:
          format: date-time
          type:
            - string
            - "null"
        unit:
          type: string
      required:
        - from
        - to
        - planned_cu
        - subscribed_cu
        - queues
      type: object
    Reason:
      additionalProperties: false
      properties:
        amount:
          type: string
        basis:
          type: string
        boosts:
          type: string
        cu:
          format: double
          type: number
        from:
          format: date-time
          type:
            - string
            - "null"
        jobs:
          format: int64
          type: integer
        quantity:
          type: string
        revision:
          format: int64
          type: integer
        to:
          format: date-time
          type:
            - string
            - "null"
        unit_price:
          type: string
      required:
        - from
        - to
        - basis
        - quantity
        - unit_price
        - amount
      type: object
    RecentUse:
      additionalProperties: false
      properties:
        mean_cu:
          format: double
          type:
            - number
            - "null"
        metered_minutes:
          format: int64
          type: integer
        pool:
          type: string
        unit:
          type: string
      required:
        - pool
        - mean_cu
        - metered_minutes
      type: object
    ReconciledRow:
      additionalProperties: false
      properties:
        beyond_tolerance:
          type: boolean
        currency:
          type: string
        difference:
          description: Theirs less ours.
          type:
            - string
            - "null"
        left_out:
          description: Why these rows do not count.
          enum:
            - tax
            - other-resources
            - other-months
          type: string
        ours:
          type:
            - string
            - "null"
        package:
          type: string
        pool:
          type:
            - string
            - "null"
        ranges:
          items:
            $ref: "#/components/schemas/DifferingRange"
          type:
            - array
            - "null"
        theirs:
          type: string
      required:
        - pool
        - currency
        - ours
        - theirs
        - difference
        - beyond_tolerance
        - ranges
      type: object
    Resize:
      additionalProperties: false
      properties:
        at:
          format: date-time
          type:
            - string
            - "null"
        change:
          type: string
        from_cu:
          format: int64
          type: integer
        result:
          type: string
        to_cu:
          format: int64
          type: integer
        unit:
          type: string
        why:
          type: string
      required:
        - at
        - from_cu
        - to_cu
        - why
        - result
      type: object
    Resumed:
      additionalProperties: false
      properties:
        cause:
          description: The outside change that the plan will now be written over.
          type: string
      required:
        - cause
      type: object
    Retracted:
      additionalProperties: false
      properties:
        author:
          type: string
        closed_months:
          description: The next open invoice bills any difference in these.
          items:
            $ref: "#/components/schemas/ClosedMonth"
          type:
            - array
            - "null"
        dry_run:
          type: boolean
        from:
          format: date-time
          type: string
        import:
          format: int64
          type: integer
        invoices:
          description: Only in a dry run, for who may read costs.
          items:
            $ref: "#/components/schemas/InvoiceChange"
          type:
            - array
            - "null"
        number:
          format: int64
          type: integer
        pool:
          type: string
        queue:
          type: string
        restored:
          description: The values in whose place another stands now.
          format: int64
          type: integer
        retracted_at:
          format: date-time
          type:
            - string
            - "null"
        source:
          type: string
        to:
          format: date-time
          type: string
        values:
          description: Those that counted until then.
          format: int64
          type: integer
      required:
        - restored
        - number
        - retracted_at
        - author
        - values
        - closed_months
      type: object
    Retraction:
      additionalProperties: false
      properties:
        author:
          type: string
        from:
          format: date-time
          type: string
        import:
          format: int64
          type: integer
        number:
          format: int64
          type: integer
        pool:
          type: string
        queue:
          type: string
        retracted_at:
          format: date-time
          type:
            - string
            - "null"
        source:
          type: string
        to:
          format: date-time
          type: string
        values:
          description: Those that counted until then.
          format: int64
          type: integer
      required:
        - number
        - retracted_at
        - author
        - values
      type: object
    Revision:
      additionalProperties: false
      properties:
        applied_at:
          format: date-time
          type:
            - string
            - "null"
        at:
          format: date-time
          type:
            - string
            - "null"
        author:
          type: string
        in_force:
          description: True of the newest catalog, even while a part of it waits.
          type: boolean
        replaced_by:
          format: int64
          type: integer
        revision:
          format: int64
          type: integer
        via:
          type: string
        waits_until:
          description: When its last change acts, if that is still to come.
          format: date-time
          type: string
        yaml:
          type: string
      required:
        - revision
        - at
        - applied_at
        - author
        - via
        - in_force
      type: object
    Run:
      additionalProperties: false
      properties:
        actual_end:
          format: date-time
          type:
            - string
            - "null"
        actual_start:
          format: date-time
          type:
            - string
            - "null"
        billed:
          description: The run's part of each invoice line. Only a history has it.
          items:
            $ref: "#/components/schemas/RunCharge"
          type:
            - array
            - "null"
        elastic_cu:
          format: int64
          type: integer
        plan:
          type: string
        plan_end:
          format: date-time
          type:
            - string
            - "null"
        plan_start:
          format: date-time
          type:
            - string
            - "null"
        reason:
          type: string
        schedule:
          type: string
        start_assumed:
          type: boolean
        status:
          type: string
        stop:
          $ref: "#/components/schemas/RunStop"
          description: It is there from the moment of the stop, whatever the status.
        unit:
          type: string
      required:
        - schedule
        - plan
        - elastic_cu
        - plan_start
        - plan_end
        - actual_start
        - actual_end
        - start_assumed
        - status
      type: object
    RunCharge:
      additionalProperties: false
      properties:
        account:
          type: string
        adjusted:
          description: The line has changed since its month was closed.
          type: boolean
        amount:
          type: string
        currency:
          type: string
        kind:
          type: string
        month:
          type: string
        quantity:
          type: string
        unit:
          type: string
        unit_price:
          type: string
      required:
        - account
        - month
        - kind
        - quantity
        - unit
        - unit_price
        - amount
        - currency
      type: object
    RunStop:
      additionalProperties: false
      properties:
        at:
          format: date-time
          type:
            - string
            - "null"
        by:
          description: Only a history has it.
          type: string
        original_end:
          format: date-time
          type:
            - string
            - "null"
      required:
        - at
        - original_end
      type: object
    SampleRow:
      additionalProperties: false
      properties:
        actual_cu:
          oneOf:
            - type: string
            - type: number
        pool:
          description: Needed unless the parameter pool is set.
          oneOf:
            - type: string
            - type: number
        queue:
          oneOf:
            - type: string
            - type: number
        time:
          oneOf:
            - type: string
            - type: number
        used_cu:
          oneOf:
            - type: string
            - type: number
      required:
        - time
      type: object
    ScanRow:
      additionalProperties: false
      properties:
        account:
          oneOf:
            - type: string
            - type: number
        bytes:
          oneOf:
            - type: string
            - type: number
        job_id:
          oneOf:
            - type: string
            - type: number
        status:
          oneOf:
            - type: string
            - type: number
        team:
          oneOf:
            - type: string
            - type: number
        time:
          oneOf:
            - type: string
            - type: number
      required:
        - time
        - job_id
        - bytes
        - status
      type: object
    ScheduleStatus:
      additionalProperties: false
      properties:
        days:
          type: string
        period:
          type: string
        plan:
          type: string
        schedule:
          type: string
        status:
          type: string
      required:
        - schedule
        - plan
        - period
        - days
        - status
      type: object
    SourceStatus:
      additionalProperties: false
      properties:
        doubled_series:
          format: int64
          type: integer
        dropped_series:
          format: int64
          type: integer
        error:
          type: string
        fetched_until:
          format: date-time
          type:
            - string
            - "null"
        kind:
          type: string
        last_success:
          format: date-time
          type:
            - string
            - "null"
        next_poll:
          format: date-time
          type: string
        source:
          type: string
        warning:
          type: string
      required:
        - source
        - kind
        - fetched_until
        - last_success
        - dropped_series
        - doubled_series
      type: object
    Split:
      additionalProperties: false
      properties:
        elastic_idle_cu:
          format: double
          type:
            - number
            - "null"
        elastic_used_cu:
          format: double
          type:
            - number
            - "null"
        reserved_idle_cu:
          format: double
          type:
            - number
            - "null"
        reserved_used_cu:
          format: double
          type:
            - number
            - "null"
      required:
        - reserved_used_cu
        - reserved_idle_cu
        - elastic_used_cu
        - elastic_idle_cu
      type: object
    Statement:
      additionalProperties: false
      properties:
        accounts:
          items:
            $ref: "#/components/schemas/StatementAccount"
          type:
            - array
            - "null"
        dearest_users:
          items:
            $ref: "#/components/schemas/StatementUser"
          type:
            - array
            - "null"
        month:
          type: string
        open_accounts:
          items:
            type: string
          type:
            - array
            - "null"
        partial:
          type: boolean
        previous_is_draft:
          type: boolean
        previous_month:
          type: string
        status:
          enum:
            - final
            - draft
          type: string
        team:
          type: string
        totals:
          items:
            $ref: "#/components/schemas/StatementTotal"
          type:
            - array
            - "null"
      required:
        - team
        - month
        - status
        - open_accounts
        - previous_month
        - totals
        - accounts
        - dearest_users
      type: object
    StatementAccount:
      additionalProperties: false
      properties:
        account:
          type: string
        amount:
          type: string
        charges:
          items:
            $ref: "#/components/schemas/StatementCharge"
          type:
            - array
            - "null"
        currency:
          type: string
        from:
          format: date-time
          type:
            - string
            - "null"
        invoice:
          format: int64
          type: integer
        previous:
          type: string
        status:
          enum:
            - closed
            - open
            - no costs
          type: string
        to:
          format: date-time
          type:
            - string
            - "null"
      required:
        - account
        - status
        - from
        - to
        - currency
        - amount
        - previous
        - charges
      type: object
    StatementCharge:
      additionalProperties: false
      properties:
        amount:
          type: string
        fee:
          type: string
        for_month:
          type: string
        kind:
          type: string
        package:
          type: string
        pool:
          type: string
        queues:
          items:
            $ref: "#/components/schemas/StatementQueue"
          type:
            - array
            - "null"
        reason:
          type: string
      required:
        - kind
        - amount
      type: object
    StatementQueue:
      additionalProperties: false
      properties:
        amount:
          type: string
        queue:
          type: string
      required:
        - queue
        - amount
      type: object
    StatementTotal:
      additionalProperties: false
      properties:
        amount:
          type: string
        budget:
          type: string
        change:
          type: string
        currency:
          type: string
        over_budget:
          type: string
        previous:
          type: string
      required:
        - currency
        - amount
        - previous
        - change
      type: object
    StatementUser:
      additionalProperties: false
      properties:
        amount:
          type: string
        currency:
          type: string
        user:
          type: string
      required:
        - user
        - currency
        - amount
      type: object
    Status:
      additionalProperties: false
      properties:
        conditions:
          items:
            $ref: "#/components/schemas/Condition"
          type:
            - array
            - "null"
        drivers:
          items:
            $ref: "#/components/schemas/DriverStatus"
          type:
            - array
            - "null"
        last_pass:
          format: date-time
          type:
            - string
            - "null"
        leader:
          type: string
        now:
          format: date-time
          type:
            - string
            - "null"
        packages:
          items:
            $ref: "#/components/schemas/PackageStatus"
          type:
            - array
            - "null"
        pools:
          items:
            $ref: "#/components/schemas/PoolStatus"
          type:
            - array
            - "null"
        sources:
          items:
            $ref: "#/components/schemas/SourceStatus"
          type:
            - array
            - "null"
        team_budgets:
          items:
            $ref: "#/components/schemas/TeamBudget"
          type:
            - array
            - "null"
        warnings:
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - now
        - last_pass
        - pools
        - sources
        - drivers
        - conditions
        - warnings
      type: object
    Stopped:
      additionalProperties: false
      properties:
        ledger_only:
          type: boolean
        plan_end:
          format: date-time
          type:
            - string
            - "null"
        plan_start:
          format: date-time
          type:
            - string
            - "null"
        pool:
          type: string
        schedule:
          type: string
      required:
        - pool
        - schedule
        - plan_start
        - plan_end
        - ledger_only
      type: object
    StoredCatalog:
      additionalProperties: false
      properties:
        applied_at:
          format: date-time
          type:
            - string
            - "null"
        at:
          format: date-time
          type:
            - string
            - "null"
        author:
          type: string
        base_revision:
          description: The number of the last revision made. Send it back with your edit.
          format: int64
          type: integer
        in_force:
          description: True of the newest catalog, even while a part of it waits.
          type: boolean
        replaced_by:
          format: int64
          type: integer
        revision:
          format: int64
          type: integer
        via:
          type: string
        waits_until:
          description: When its last change acts, if that is still to come.
          format: date-time
          type: string
        yaml:
          type: string
      required:
        - base_revision
        - revision
        - at
        - applied_at
        - author
        - via
        - in_force
      type: object
    Tax:
      additionalProperties: false
      properties:
        amount:
          type: string
        base:
          type: string
        percent:
          type: string
      required:
        - percent
        - base
        - amount
      type: object
    TeamBudget:
      additionalProperties: false
      properties:
        budget:
          type: string
        currency:
          type: string
        forecast:
          type: string
        month:
          type: string
        other_currencies:
          items:
            $ref: "#/components/schemas/UncountedCost"
          type:
            - array
            - "null"
        over_budget:
          description: Below zero if the forecast is within the budget.
          type: string
        so_far:
          type: string
        team:
          type: string
      required:
        - team
        - month
        - currency
        - so_far
        - forecast
        - budget
        - over_budget
      type: object
    TeamChange:
      additionalProperties: false
      properties:
        after:
          type: string
        before:
          type: string
        change:
          type: string
        team:
          type: string
      required:
        - before
        - after
        - change
      type: object
    TeamCharge:
      additionalProperties: false
      properties:
        amount:
          type: string
        team:
          type: string
      required:
        - team
        - amount
      type: object
    UncountedCost:
      additionalProperties: false
      properties:
        currency:
          type: string
        so_far:
          type: string
      required:
        - currency
        - so_far
      type: object
    UnknownQueue:
      additionalProperties: false
      properties:
        pool:
          type: string
        queue:
          type: string
      required:
        - pool
        - queue
      type: object
  securitySchemes:
    token:
      scheme: bearer
      type: http
info:
  title: poolmeter
  version: "1"
openapi: 3.1.0
paths:
  /api/v1/budgets:
    get:
      description: It needs the role read.
      operationId: get-budgets
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/TeamBudget"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read each team's running month against its budget
  /api/v1/calendars/{name}:
    put:
      description: It needs the role admin.
      operationId: import-calendar
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CalendarImportBody"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Applied"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Give a shared calendar the dates of an iCalendar file
  /api/v1/catalog:
    get:
      description: It needs the role read.
      operationId: get-catalog
      parameters:
        - description: Read the revision that counted at this time.
          explode: false
          in: query
          name: at
          schema:
            description: Read the revision that counted at this time.
            format: date-time
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/StoredCatalog"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read the catalog
    put:
      description: It needs the role admin.
      operationId: apply-catalog
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CatalogEditBody"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Applied"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Store a new revision, or try it in a dry run
  /api/v1/catalog/log:
    get:
      description: It needs the role read.
      operationId: list-revisions
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Revision"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: List the revisions
  /api/v1/costs:
    get:
      description: It needs the role read.
      operationId: get-costs
      parameters:
        - description: The default is the running month.
          explode: false
          in: query
          name: month
          schema:
            description: The default is the running month.
            examples:
              - 2026-03
            type: string
        - description: The first date, on each account's clock.
          explode: false
          in: query
          name: from
          schema:
            description: The first date, on each account's clock.
            examples:
              - "2026-03-01"
            type: string
        - description: The date after the last. The default is up to now.
          explode: false
          in: query
          name: to
          schema:
            description: The date after the last. The default is up to now.
            examples:
              - "2026-03-08"
            type: string
        - description: Dimensions, like team,day.
          explode: true
          in: query
          name: by
          schema:
            description: Dimensions, like team,day.
            items:
              type: string
            type:
              - array
              - "null"
        - description: Filters, like team=bi. Those on one dimension are alternatives.
          explode: true
          in: query
          name: where
          schema:
            description: Filters, like team=bi. Those on one dimension are alternatives.
            items:
              type: string
            type:
              - array
              - "null"
        - description: A month to compare with.
          explode: false
          in: query
          name: against
          schema:
            description: A month to compare with.
            examples:
              - 2026-02
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/CostRow"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read who spent what, and when
  /api/v1/facts:
    post:
      description: It needs the role ingest.
      operationId: push-facts
      parameters:
        - description: The pool, if no row names one.
          in: query
          name: pool
          schema:
            type: string
        - description: The queue, if there is no such column.
          in: query
          name: queue
          schema:
            type: string
        - description: The zone of times without an offset.
          in: query
          name: timezone
          schema:
            type: string
        - description: dmy or mdy, for a date such as 03/04/2026.
          in: query
          name: date_order
          schema:
            type: string
        - description: point or comma, if the numbers do not show it.
          in: query
          name: decimal
          schema:
            type: string
        - description: For text that is not Unicode, such as gbk.
          in: query
          name: encoding
          schema:
            type: string
        - description: The only sheet of a workbook to read.
          in: query
          name: sheet
          schema:
            type: string
        - description: Which header holds a column, as in used_cu=Value.
          in: query
          name: column
          schema:
            items:
              type: string
            type: array
        - description: A column that tells no rows apart.
          in: query
          name: ignore
          schema:
            items:
              type: string
            type: array
        - description: A column whose rows are added up, such as pod.
          in: query
          name: sum_over
          schema:
            items:
              type: string
            type: array
        - description: Every column but the time is one series of used CUs.
          in: query
          name: wide
          schema:
            type: boolean
        - description: The time from which all jobs are listed.
          in: query
          name: from
          schema:
            type: string
        - description: The time up to which all jobs are listed, and running ones count.
          in: query
          name: to
          schema:
            type: string
        - description: A column to keep as a label of each job.
          in: query
          name: label
          schema:
            items:
              type: string
            type: array
        - description: The resource of sacct's AllocTRES to count, such as gres/gpu.
          in: query
          name: tres
          schema:
            type: string
        - description: Says what it would do to each invoice, and stores nothing.
          in: query
          name: dry_run
          schema:
            type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Facts"
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              contentMediaType: application/octet-stream
              description: The same, as .xlsx.
              format: binary
              type: string
          text/csv:
            schema:
              description: A file of usage, jobs or scans.
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Imported"
          description: All of it is stored durably.
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: None of it is stored.
      security:
        - token:
            - ingest
      summary: Push samples, readings, scans and jobs
  /api/v1/forecast:
    get:
      description: It needs the role read.
      operationId: get-forecast
      parameters:
        - description: Only this account.
          explode: false
          in: query
          name: account
          schema:
            description: Only this account.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Forecast"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read the running month to its end
  /api/v1/imports:
    get:
      description: It needs the role read.
      operationId: list-imports
      parameters:
        - description: Only those with values of this pool.
          explode: false
          in: query
          name: pool
          schema:
            description: Only those with values of this pool.
            type: string
        - explode: false
          in: query
          name: limit
          schema:
            default: 100
            format: int64
            type: integer
        - description: Only those before the import with this number.
          explode: false
          in: query
          name: before
          schema:
            description: Only those before the import with this number.
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Import"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: List the newest files and pushes
  /api/v1/imports/{number}/retract:
    post:
      description: It needs the role admin.
      operationId: retract-import
      parameters:
        - in: path
          name: number
          required: true
          schema:
            format: int64
            type: integer
        - description: Says what it would do to each invoice, and stores nothing.
          explode: false
          in: query
          name: dry_run
          schema:
            description: Says what it would do to each invoice, and stores nothing.
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Retracted"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Take back a file or push
  /api/v1/invoices:
    get:
      description: It needs the role read.
      operationId: list-invoices
      parameters:
        - description: Only this account.
          explode: false
          in: query
          name: account
          schema:
            description: Only this account.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Head"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: List every month's state and total
  /api/v1/invoices/{month}:
    get:
      description: It needs the role read.
      operationId: get-invoices
      parameters:
        - in: path
          name: month
          required: true
          schema:
            examples:
              - 2026-03
            type: string
        - description: Only this account.
          explode: false
          in: query
          name: account
          schema:
            description: Only this account.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Invoice"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read a month's invoices
  /api/v1/invoices/{month}/charge:
    post:
      description: It needs the role admin.
      operationId: add-charge
      parameters:
        - in: path
          name: month
          required: true
          schema:
            examples:
              - 2026-03
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ManualLineBody"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Invoice"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Add a charge to an open month
  /api/v1/invoices/{month}/close:
    post:
      description: It needs the role admin.
      operationId: close-month
      parameters:
        - in: path
          name: month
          required: true
          schema:
            examples:
              - 2026-03
            type: string
        - description: Only this account.
          explode: false
          in: query
          name: account
          schema:
            description: Only this account.
            type: string
        - description: Close within 48 hours of the month's end.
          explode: false
          in: query
          name: force
          schema:
            description: Close within 48 hours of the month's end.
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Head"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Number a month's invoices and freeze them
  /api/v1/invoices/{month}/credit:
    post:
      description: It needs the role admin.
      operationId: add-credit
      parameters:
        - in: path
          name: month
          required: true
          schema:
            examples:
              - 2026-03
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ManualLineBody"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Invoice"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Add a credit to an open month
  /api/v1/invoices/{month}/explanation:
    get:
      description: It needs the role read.
      operationId: explain-invoices
      parameters:
        - in: path
          name: month
          required: true
          schema:
            examples:
              - 2026-03
            type: string
        - description: Only this account.
          explode: false
          in: query
          name: account
          schema:
            description: Only this account.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Explanation"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read why each line has its amount
  /api/v1/invoices/{month}/export:
    get:
      description: It needs the role read.
      operationId: export-invoices
      parameters:
        - in: path
          name: month
          required: true
          schema:
            examples:
              - 2026-03
            type: string
        - description: Only this account.
          explode: false
          in: query
          name: account
          schema:
            description: Only this account.
            type: string
        - description: As for invoice show -o.
          explode: false
          in: query
          name: format
          required: true
          schema:
            description: As for invoice show -o.
            examples:
              - pdf
            type: string
      responses:
        "200":
          content:
            "*/*":
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
          description: The file.
          headers:
            Content-Disposition:
              schema:
                type: string
            Content-Type:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Download a month's invoices as a file
  /api/v1/jobs:
    get:
      description: It needs the role read.
      operationId: get-jobs
      parameters:
        - description: The default is the running month.
          explode: false
          in: query
          name: month
          schema:
            description: The default is the running month.
            examples:
              - 2026-03
            type: string
        - description: The first date, on each account's clock.
          explode: false
          in: query
          name: from
          schema:
            description: The first date, on each account's clock.
            examples:
              - "2026-03-01"
            type: string
        - description: The date after the last. The default is up to now.
          explode: false
          in: query
          name: to
          schema:
            description: The date after the last. The default is up to now.
            examples:
              - "2026-03-08"
            type: string
        - description: Filters, like user=u1. Those on one dimension are alternatives.
          explode: true
          in: query
          name: where
          schema:
            description: Filters, like user=u1. Those on one dimension are alternatives.
            items:
              type: string
            type:
              - array
              - "null"
        - description: The most jobs to list in each currency.
          explode: false
          in: query
          name: limit
          schema:
            default: 20
            description: The most jobs to list in each currency.
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Job"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: List the jobs and scans that cost most
  /api/v1/pools/{pool}/boosts:
    get:
      description: It needs the role read.
      operationId: list-boosts
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Boost"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: List a pool's boosts
    post:
      description: It needs the role admin.
      operationId: add-boost
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/BoostRequestBody"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Boosted"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Give a queue or a pool more CUs for a time
  /api/v1/pools/{pool}/boosts/end:
    post:
      description: It needs the role admin.
      operationId: end-boosts
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: queue
          schema:
            type: string
        - description: Without it, the boosts in effect end or, if there are none, those to come.
          explode: false
          in: query
          name: number
          schema:
            description: Without it, the boosts in effect end or, if there are none, those to come.
            format: int64
            type: integer
        - description: Backdates the end.
          explode: false
          in: query
          name: at
          schema:
            description: Backdates the end.
            format: date-time
            type: string
        - description: Makes the boost with the number count for nothing, in the past too.
          explode: false
          in: query
          name: take_back
          schema:
            description: Makes the boost with the number count for nothing, in the past too.
            type: boolean
        - explode: false
          in: query
          name: dry_run
          schema:
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Boosted"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: End boosts early, or take one back
  /api/v1/pools/{pool}/history:
    get:
      description: It needs the role read.
      operationId: list-runs
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
        - description: The default is the running month.
          explode: false
          in: query
          name: month
          schema:
            description: The default is the running month.
            examples:
              - 2026-03
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Run"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: List a pool's runs in a month
  /api/v1/pools/{pool}/preview:
    get:
      description: It needs the role read.
      operationId: preview-pool
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
        - description: The first day, on the pool's clock. The default is today.
          explode: false
          in: query
          name: date
          schema:
            description: The first day, on the pool's clock. The default is today.
            examples:
              - "2026-03-02"
            type: string
        - explode: false
          in: query
          name: days
          schema:
            default: 1
            format: int32
            maximum: 31
            minimum: 1
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Range"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read a pool's planned CUs and allocation
  /api/v1/pools/{pool}/resizes:
    get:
      description: It needs the role read.
      operationId: list-resizes
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
        - description: The default is the running month.
          explode: false
          in: query
          name: month
          schema:
            description: The default is the running month.
            examples:
              - 2026-03
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Resize"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: List a pool's resizes in a month
  /api/v1/pools/{pool}/resume:
    post:
      description: It needs the role admin.
      operationId: resume-driver
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Resumed"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Let a paused driver write again
  /api/v1/pools/{pool}/retract:
    post:
      description: It needs the role admin.
      operationId: retract-time
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: from
          required: true
          schema:
            format: date-time
            type: string
        - description: It is not included.
          explode: false
          in: query
          name: to
          required: true
          schema:
            description: It is not included.
            format: date-time
            type: string
        - description: Only this queue's values.
          explode: false
          in: query
          name: queue
          schema:
            description: Only this queue's values.
            type: string
        - description: Only the values from this live source.
          explode: false
          in: query
          name: source
          schema:
            description: Only the values from this live source.
            type: string
        - description: Says what it would do to each invoice, and stores nothing.
          explode: false
          in: query
          name: dry_run
          schema:
            description: Says what it would do to each invoice, and stores nothing.
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Retracted"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: Take back a pool's values in a range of time
  /api/v1/pools/{pool}/stop:
    post:
      description: It needs the role admin.
      operationId: stop-run
      parameters:
        - in: path
          name: pool
          required: true
          schema:
            type: string
        - description: Backdates the stop.
          explode: false
          in: query
          name: at
          schema:
            description: Backdates the stop.
            format: date-time
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Stopped"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - admin
      summary: End a pool's run early
  /api/v1/reconcile:
    post:
      description: It needs the role read.
      operationId: reconcile
      parameters:
        - description: The month, like 2026-03.
          in: query
          name: month
          required: true
          schema:
            type: string
        - description: The percentage of our cost that a pool may differ by.
          in: query
          name: tolerance
          schema:
            type: string
        - description: Only this account's pools.
          in: query
          name: account
          schema:
            type: string
        - description: Only this pool, which gets all rows of a file that names no resource.
          in: query
          name: pool
          schema:
            type: string
        - description: The zone of times without an offset.
          in: query
          name: timezone
          schema:
            type: string
        - description: dmy or mdy, for a date such as 03/04/2026.
          in: query
          name: date_order
          schema:
            type: string
        - description: point or comma, if the numbers do not show it.
          in: query
          name: decimal
          schema:
            type: string
        - description: For text that is not Unicode, such as gbk.
          in: query
          name: encoding
          schema:
            type: string
        - description: The only sheet of a workbook to read.
          in: query
          name: sheet
          schema:
            type: string
        - description: Which header holds a column, as in BilledCost=Amount.
          in: query
          name: column
          schema:
            items:
              type: string
            type: array
        - description: A column that tells no rows apart.
          in: query
          name: ignore
          schema:
            items:
              type: string
            type: array
      requestBody:
        content:
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              contentMediaType: application/octet-stream
              description: The same, as .xlsx.
              format: binary
              type: string
          text/csv:
            schema:
              description: The bill, which may be gzipped.
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/ReconciledRow"
                type:
                  - array
                  - "null"
          description: The comparison, whether or not the two differ. Nothing is stored.
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: The bill cannot be compared.
      security:
        - token:
            - read
      summary: Compare a vendor's bill with our costs
  /api/v1/retractions:
    get:
      description: It needs the role read.
      operationId: list-retractions
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Retraction"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: List what has been taken back
  /api/v1/statements/{month}:
    get:
      description: It needs the role read.
      operationId: get-statement
      parameters:
        - in: path
          name: month
          required: true
          schema:
            examples:
              - 2026-03
            type: string
        - explode: false
          in: query
          name: team
          required: true
          schema:
            examples:
              - bi
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Statement"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read a team's month, across accounts
  /api/v1/statements/{month}/export:
    get:
      description: It needs the role read.
      operationId: export-statement
      parameters:
        - in: path
          name: month
          required: true
          schema:
            examples:
              - 2026-03
            type: string
        - explode: false
          in: query
          name: team
          required: true
          schema:
            examples:
              - bi
            type: string
        - description: pdf or xlsx.
          explode: false
          in: query
          name: format
          required: true
          schema:
            description: pdf or xlsx.
            examples:
              - pdf
            type: string
      responses:
        "200":
          content:
            "*/*":
              schema:
                contentMediaType: application/octet-stream
                format: binary
                type: string
          description: The file.
          headers:
            Content-Disposition:
              schema:
                type: string
            Content-Type:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Download a team's statement as a file
  /api/v1/status:
    get:
      description: It needs the role read.
      operationId: get-status
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Status"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/ErrorModel"
          description: Error
      security:
        - token:
            - read
      summary: Read every pool, source and driver
