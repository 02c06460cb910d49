import Lib

useP(S())
