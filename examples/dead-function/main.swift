import Lib

publicFunc()
