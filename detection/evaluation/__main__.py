from detection.evaluation.command import main

raise SystemExit(main())
