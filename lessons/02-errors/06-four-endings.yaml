format: 1
id: four-endings
title:
  en: The four endings
  zh: EXEC 的四种结局
summary:
  en: |
    - A clean array: everything ran.
    - An array with errors: everything else ran, and stays.
    - EXECABORT: nothing ran. Mend the code.
    - Nil: nothing ran. Look again, and retry.
  zh: |
    - 干净的数组：全部执行成功。
    - 带错误的数组：其余命令都执行了，并且保留。
    - EXECABORT：一条都没执行，该改代码。
    - nil：一条都没执行，重新读取后再试。

steps:
  - id: clean
    setup: |
      A> MSET k1 hello k2 10
    do:
      en: |
        EXEC can end in four ways, and your code has to tell them apart. Make each in turn. First,
        the good one: a transaction that writes something, with no errors.
      zh: |
        EXEC 有四种结局，你的代码必须分得清。我们逐个做一遍。先来最顺利的：一个有写入、没有错误的事务。
    goal:
      - step: {ending: clean, not: {reply: empty}}
    hints:
      - en: For example `MULTI`, `INCR k2`, `EXEC`.
        zh: 例如 `MULTI`、`INCR k2`、`EXEC`。
    solution: |
      A> MULTI
      A> INCR k2
      A> EXEC

  - id: errors
    setup: |
      A> MSET k1 hello k2 10
    do:
      en: Second, get an array with an error in it, from a transaction that still writes `k2`.
      zh: 第二种：数组里带着错误，但这个事务仍然写入了 `k2`。
    goal:
      - step: {ending: errors, writes: k2}
    hints:
      - en: You need a command that queues happily and fails when it runs. Look at `k1`.
        zh: 你需要一条能顺利入队、执行时才失败的命令。看看 `k1`。
    solution: |
      A> MULTI
      A> INCR k1
      A> INCR k2
      A> EXEC

  - id: nil
    setup: |
      A> SET k2 10
    show: |
      A> WATCH k2
      B> SET k2 99
      A> MULTI
      A> INCR k2
    predict:
      en: |
        The third is new. `WATCH k2` tells Redis to run A's next transaction only if nobody writes
        `k2` first. B did. Take a guess: `nil`, `error` or `100`?
      zh: |
        第三种是新面孔。`WATCH k2` 告诉 Redis：只有没人抢先写 `k2`，才执行 A 的下一个事务。可是 B 写了。
        猜猜看：`nil`、`error` 还是 `100`？
    command: |
      A> EXEC
    explain:
      en: Nil is no error, so code that only catches errors takes it for a success.
      zh: nil 不是错误，所以只顾捕获错误的代码会把它当成成功。

  - id: resend
    choose:
      en: The fourth is EXECABORT. After which ending is it **dangerous** to send it all again?
      zh: 第四种是 EXECABORT。哪一种结局之后，把事务整个重发会有**重复执行**的危险？
    options:
      - wrong: "`(nil)`"
        why:
          en: Nothing ran, so nothing would be done twice.
          zh: 一条都没执行，不会重复。
      - right: "`1) OK  2) (error) ERR ...`"
      - wrong: "`(error) EXECABORT ...`"
        why:
          en: Nothing ran. Sent unchanged it would only fail again.
          zh: 一条都没执行，原样重发也只是再失败一次。
    explain:
      en: It is the one ending in which a transaction is half done.
      zh: 只有这一种结局，事务是做了一半的。

  - id: challenge
    setup: |
      A> SET tickets 3
    challenge:
      en: |
        Queue a write to `tickets` in two transactions, and have EXEC run neither. One must end in
        EXECABORT, and the other in nil.
      zh: |
        做两个事务，各让一条写 `tickets` 的命令入队，但 EXEC 一个都不执行：
        一个以 EXECABORT 结束，另一个以 nil 结束。
    goal:
      - step: {ending: execabort, would: {writes: tickets}}
      - step: {ending: nil, would: {writes: tickets}}
    hints:
      - en: A misspelt command spoils a queue. A write to a watched key brings nil.
        zh: 拼错的命令会让队列作废；写一下被监视的键，就会得到 nil。
      - en: For nil, send `WATCH tickets` before MULTI, and `B> DECR tickets` before A's EXEC.
        zh: 要得到 nil，在 MULTI 之前发 `WATCH tickets`，在 A 的 EXEC 之前发 `B> DECR tickets`。
    solution: |
      A> MULTI
      A> DECR tickets
      A> OOPS
      A> EXEC
      A> WATCH tickets
      A> MULTI
      A> DECR tickets
      B> DECR tickets
      A> EXEC
    alternatives:
      - |
        A> WATCH tickets
        B> SET tickets 3
        A> MULTI
        A> SET tickets 0
        A> EXEC
        B> MULTI
        B> GET
        B> DEL tickets
        B> EXEC
    mistakes:
      - when:
          step: {ending: errors}
        say:
          en: That error came at run time, so the rest ran. Only a bad name or count spoils a queue.
          zh: 这是执行时的错误，其余命令照样执行了。只有命令名或参数个数不对，才会让队列作废。
        example: |
          A> MULTI
          A> DECR tickets
          A> INCRBY tickets many
          A> EXEC
    explain:
      en: If a queue is both spoiled and its watch broken, EXECABORT is the one that you get.
      zh: 如果队列既已作废、监视又被触发，你得到的会是 EXECABORT。
