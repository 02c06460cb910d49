import Lib

callBark(Cat())
