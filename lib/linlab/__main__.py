import sys

from linlab.cli import main

sys.exit(main())
