#!/usr/bin/env python
# coding: utf-8

# This is a made-up sample submission, written by a model to test the grader.

# In[1]:


get_ipython().run_line_magic('matplotlib', 'inline')
import numpy as np
import pandas as pd
import vsm
from mittens import GloVe
from scipy.stats import pearsonr


# In[2]:


imdb5 = pd.read_csv("vsmdata/imdb_window5-scaled.csv.gz", index_col=0)
imdb20 = pd.read_csv("vsmdata/imdb_window20-flat.csv.gz", index_col=0)


# In[3]:


def dice(u, v):
    return 1 - 2 * np.minimum(u, v).sum() / (u + v).sum()


# In[4]:


A, B, C = np.array([[2.0, 4.0], [10.0, 15.0], [14.0, 10.0]])


# In[5]:


dice(A, B), dice(B, C)


# In[6]:


def ttest(df):
    p = df / df.values.sum()
    e = np.outer(p.sum(axis=1), p.sum(axis=0))
    return (p - e) / np.sqrt(e)


# In[7]:


ttest(imdb5).loc["superb", "movie"]


# In[8]:


def corr(a, b):
    return pearsonr(np.ravel(a), np.ravel(b))[0]


# In[9]:


ppmi = vsm.pmi(imdb5)
np.corrcoef(np.ravel(imdb5), np.ravel(imdb5.apply(vsm.length_norm, axis=1)))


# In[10]:


corr(imdb5, vsm.pmi(imdb5, positive=False)), corr(imdb5, ppmi)


# In[11]:


get_ipython().run_cell_magic('time', '', 'W = GloVe(n=20, max_iter=10).fit(imdb5.values)\ncorr(W @ W.T, ppmi)\n')


# In[12]:


cf = vsm.ngram_vsm(imdb20, n=4)
cool = vsm.character_level_rep("cool", cf)
stretched = vsm.character_level_rep("cooooool", cf)


# In[13]:


vsm.cosine(cool, stretched)
